package adscript

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLineNumbersAreDecimal(t *testing.T) {
	for line := range 1100 {
		want := `x{"command":"","flags":{},"line":` + strconv.Itoa(line) + `,"positionals":[]}`
		require.Equal(t, want, string((&Action{Line: line}).appendJSON([]byte("x"), asIs)))
	}
}
