package codegen

import (
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestModuleStandsAloneWithoutTheInterpreter(t *testing.T) {
	files, err := generate([]uint64{3, 1, 2, 1})
	require.NoError(t, err)
	again, err := generate([]uint64{1, 2, 3})
	require.NoError(t, err)
	assert.Equal(t, files, again, "the order and repetition of seeds do not count")

	packages := map[string]bool{}
	for name := range files {
		packages[path.Join(modulePath, path.Dir(name))] = true
	}
	assert.NotContains(t, packages, modulePath+"/internal/interpreter")
	assert.NotContains(t, packages, modulePath+"/internal/profile")
	delete(files, "go.mod")
	for name, source := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			require.NoError(t, err)
			assert.True(t, packages[imported] || !strings.Contains(imported, "."), "%s imports %s", name, imported)
		}
	}
}

func TestWriteReplacesOnlyItsOwnFiles(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, Write(dir, []uint64{1}))
	require.NoError(t, Write(dir, []uint64{2}))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte("package mine\n"), 0o600))
	require.ErrorContains(t, Write(dir, []uint64{3}), "main.go that codegen did not write")
	assert.NoError(t, scan(dir, []uint64{2}), "a refused write changes nothing")
}

func TestScanMissesNothing(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, Write(dir, []uint64{1}))
	require.ErrorContains(t, scan(dir, []uint64{1, 2}), "protocol/codec.go lacks")
	require.NoError(t, os.WriteFile(filepath.Join(dir, parityTestFile), []byte("package protocol\n"), 0o600))
	assert.ErrorContains(t, scan(dir, []uint64{1}), "TestBytePathParityDecode")
}
