//go:build e2e

package adcases

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/decoder/adscript"
)

const corpus = root + "/fixtures/ad"

func read(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	return data
}

// `icecore check` then sees to it that each has a witness.
func TestCorpusRequiresEveryFeature(t *testing.T) {
	var settings struct {
		Policy struct {
			RequireFeatures []string `toml:"require_features"`
		}
	}
	require.NoError(t, toml.Unmarshal(read(t, corpus+"/corpus.toml"), &settings))
	assert.ElementsMatch(t, adscript.Features(), settings.Policy.RequireFeatures)
}

func TestCorpusHasEverySite(t *testing.T) {
	var sites []string
	require.NoError(t, filepath.WalkDir(corpus+"/entries", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".toml" {
			return err
		}
		var entry struct{ Site string }
		require.NoError(t, toml.Unmarshal(read(t, file), &entry))
		sites = append(sites, entry.Site)
		return nil
	}))
	assert.Subset(t, sites, adscript.Sites())
}

func TestExamplesAreReadable(t *testing.T) {
	files, err := filepath.Glob(root + "/examples/ad/*.ad")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		_, err := adscript.Parse(read(t, file))
		assert.NoError(t, err, file)
	}
}

func TestManualNamesEverySiteAndFeature(t *testing.T) {
	page := string(read(t, root+"/docs/formats/ad.md"))
	for _, name := range slices.Concat(adscript.Sites(), adscript.Features()) {
		// The page gives the pattern of these names, and their last part where it belongs.
		last := name[strings.LastIndex(name, ":")+1:]
		patterned := strings.HasPrefix(name, "command:") || strings.HasPrefix(name, "flag:") || strings.HasPrefix(name, "gesture:")
		if patterned && last != "other" {
			name = last
		}
		assert.True(t, regexp.MustCompile("`(\\w+ )?"+regexp.QuoteMeta(name)+"`").MatchString(page), name)
	}
}
