package adscript

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLineNumbersAreDecimal(t *testing.T) {
	for line := range 1100 {
		require.Equal(t, "x"+strconv.Itoa(line), string(appendLine([]byte("x"), line)))
	}
}
