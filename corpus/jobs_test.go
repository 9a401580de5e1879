package corpus

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/corpus/runner"
)

func TestWaitingFixturesKeepTheirBytes(t *testing.T) {
	const streamed = -1
	for _, c := range []struct {
		reason string
		quick  bool
		sizes  []int // all but the last can wait
	}{
		{"a slow decoder gets each fixture at once", false, []int{1}},
		{"only so many wait", true, slices.Repeat([]int{700}, maxWaiting)},
		{"only so many bytes are held", true, []int{1, maxHeldBytes - 1, 1}},
		{"an empty fixture is not one to stream, and that never waits", true, []int{0, 5, 0, streamed}},
	} {
		j := job{quick: c.quick}
		reused := make([]byte, maxHeldBytes)
		var want [][]byte
		for i, size := range c.sizes {
			var data []byte
			if size != streamed {
				data = append(reused[:0], bytes.Repeat([]byte{byte(i + 1)}, size)...)
			}
			want = append(want, bytes.Clone(data))
			require.Equal(t, i < len(c.sizes)-1, j.hold(pinned{fixture: runner.Fixture{Data: data}}), c.reason)
		}
		require.Len(t, j.waiting, len(want), c.reason)
		for i, p := range j.waiting {
			assert.Equal(t, want[i], p.fixture.Data, c.reason)
		}
	}
}
