package secret

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The samples are put together here, so that no scanner takes this file for a leak.
var key = "-----BEGIN OPENSSH " + "PRIVATE KEY-----"

func TestIn(t *testing.T) {
	for text, want := range map[string]string{
		"\x00\x01" + key:                           "a private key",
		"-----BEGIN CERTIFICATE-----\n" + key:      "a private key",
		"high ghp" + "_" + strings.Repeat("a", 36): "a GitHub token",
		"id=AKIA" + strings.Repeat("A", 16) + ";":  "an AWS access key",
		"-----BEGIN PUBLIC KEY-----":               "",
		"AKIA" + strings.Repeat("A", 40):           "",
		"a ghost in npm_config":                    "",
	} {
		assert.Equal(t, want, In([]byte(text)), text)
	}
}

func TestInFileSeesAcrossReads(t *testing.T) {
	name := filepath.Join(t.TempDir(), "f")
	for _, offset := range []int{0, 32<<10 - 20, 64<<10 - 2*window - 20, 200 << 10} {
		require.NoError(t, os.WriteFile(name, append(make([]byte, offset), key...), 0o666))
		found, err := InFile(name)
		require.NoError(t, err)
		assert.Equal(t, "a private key", found, offset)
	}
}
