package manifest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/corpus/internal/tomlfile"
	"github.com/icecore-dev/icecore/corpus/manifest"
)

func TestRecordOfManyFilesCanBeRead(t *testing.T) {
	run := &manifest.Written{Release: "v1", Writer: "suite", Command: []string{"write"}, Files: map[string]string{}}
	for i := range 100_000 {
		name := fmt.Sprintf("%s/%06d", strings.Repeat("folder", 15), i)
		run.Files[name], run.Fixtures = "recorded/v1/"+name, append(run.Fixtures, "recorded/v1/"+name)
	}
	run.Files["alias"], run.Fixtures = run.Fixtures[0], append(run.Fixtures, "recorded/v1/unnamed")
	read, err := manifest.ParseWritten("record", run.Marshal())
	require.NoError(t, err)
	require.Equal(t, run, read)
}

func TestMalformedRecordsAreRefused(t *testing.T) {
	for files, want := range map[string]string{
		`[["a"]]`:                                "a name and a fixture",
		`[["a", "../b"]]`:                        "inside the corpus",
		"[" + strings.Repeat("[],", 1<<20) + "]": "more items than the limit",
	} {
		_, err := manifest.ParseWritten("record", []byte("release = 'v1'\nwriter = 'w'\nfiles = "+files))
		require.ErrorContains(t, err, want)
	}
}

func TestLongRecordIsDecodedInPieces(t *testing.T) {
	run := manifest.Written{Release: "v1", Writer: "w", Command: []string{"write"}, Files: map[string]string{}}
	for i := range 12_000 {
		run.Files[fmt.Sprintf("%d],\n", i)] = fmt.Sprintf("recorded/v1/w/%d", i)
	}
	data := run.Marshal()
	require.Greater(t, len(tomlfile.Split(data, "files", manifest.MaxWrittenSize)), 2)
	parsed, err := manifest.ParseWritten("record", data)
	require.NoError(t, err)
	require.Equal(t, run.Files, parsed.Files)
	require.Equal(t, run.Command, parsed.Command)

	for reason, text := range map[string]string{
		"it is cut after an item":  strings.TrimSuffix(string(data), "]\n"),
		"an unknown key follows":   string(data) + "other = 1\n",
		"the key occurs twice":     "files = []\n" + string(data),
		"a later piece is invalid": strings.Replace(string(data), `/9999"`, `/9999`, 1),
	} {
		_, err := manifest.ParseWritten("record", []byte(text))
		require.Error(t, err, reason)
	}
}
