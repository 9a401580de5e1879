//go:build e2e

package toml

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/tools/internal/e2e"
)

// TestMatrix holds every cell of a matrix against the table of known outcomes.
func TestMatrix(t *testing.T) {
	table, err := os.ReadFile(filepath.Join(e2e.Outside(t, "toml"), "outcomes.tsv"))
	require.NoError(t, err)
	want := strings.Split(strings.TrimSpace(string(table)), "\n")
	args := []string{"matrix", "--format", "json"}
	for _, version := range strings.Split(want[0], "\t")[1:] {
		args = append(args, "--with", version+"="+release(t, version))
	}
	icecore, dir := freeze(t, release(t, "v1.5.0"))
	var matrix struct {
		Decoders []struct {
			Name    string
			Changes map[string]int
		}
		Fixtures []struct {
			Path  string
			Cells []struct{ Outcome, Message string }
		}
		Groups []struct{ Count int }
	}
	require.NoError(t, json.Unmarshal([]byte(e2e.Run(t, dir, icecore, args...).Exits(0).Stdout), &matrix))

	got := []string{"file"}
	for _, d := range matrix.Decoders {
		got[0] += "\t" + d.Name
	}
	for _, f := range matrix.Fixtures {
		row := strings.TrimPrefix(f.Path, "derived/")
		for _, cell := range f.Cells {
			row += "\t" + cell.Outcome
			assert.Equal(t, cell.Outcome == "readable", cell.Message == "", "%s: all but a readable cell have a message", f.Path)
		}
		got = append(got, row)
	}
	require.Len(t, want, 1+746)
	require.ElementsMatch(t, want, got)

	assert.Equal(t, map[string]int{"stops_reading": 5, "changes_value": 11}, matrix.Decoders[2].Changes)
	assert.Equal(t, map[string]int{"stops_reading": 1, "starts_reading": 19, "changes_value": 4}, matrix.Decoders[3].Changes)
	assert.LessOrEqual(t, len(matrix.Groups), 12)
}
