//go:build e2e

// Package gzip tries derive on real formats, with their real programs as exec decoders.
package gzip

import (
	"bytes"
	"compress/gzip"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/tools/internal/e2e"
)

// cuts freezes a file and its cuts, and returns what derive printed.
func cuts(t *testing.T, name, content, setting string, decoder ...string) (icecore, dir, printed string) {
	t.Helper()
	icecore, dir = e2e.Build(t, "tools/cmd/icecore"), t.TempDir()
	e2e.Write(t, filepath.Join(dir, name), content)
	e2e.Run(t, dir, icecore, append([]string{"init", "c", "--"}, decoder...)...).Exits(0)
	e2e.Replace(t, filepath.Join(dir, "c/corpus.toml"), "[decoder]\n", "[decoder]\n"+setting)
	e2e.Run(t, dir, icecore, "add", name, "--from", "test").Exits(0)
	printed = e2e.Run(t, dir, icecore, "derive", "truncate", "derived/"+name).Exits(0).Stdout
	t.Log(printed)
	e2e.Run(t, dir, icecore, "check").Exits(0)
	return icecore, dir, printed
}

func TestGzip(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(strings.Repeat("an old file\n", 50)))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	icecore, dir, printed := cuts(t, "old.gz", packed.String(), "", "gzip", "-dc", "{}")
	assert.Equal(t, 2, strings.Count(printed, "refused with exit 1: unexpected end of file\n"), "the middle cut, and one byte short")
	assert.Contains(t, printed, "derive truncate: 2 frozen")

	patched := e2e.Run(t, dir, icecore, "derive", "patch", "derived/old.gz", "--as", "method-9.gz", "--splice", "2:1:09")
	assert.Contains(t, patched.Exits(0).Stdout, "unknown method 9")
}

func TestPNG(t *testing.T) {
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 8, 8))))
	_, _, printed := cuts(t, "old.png", file.String(), "refusal_exit_codes = [2]\n", "pngcheck", "-q", "{}")
	for _, way := range []string{"chunk length", "chunk type", "CRC", "end with an IEND chunk"} {
		assert.Contains(t, printed, way)
	}
}
