package pipe

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPipeIsBoundedAndLosesNothing(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		capacity := rapid.IntRange(1, 32).Draw(t, "capacity")
		sent := rapid.SliceOfN(rapid.Byte(), 1, 300).Draw(t, "sent")
		p := New(capacity, rapid.Uint64().Draw(t, "seed"))
		var got []byte
		for rest := sent; len(rest) > 0 || p.Len() > 0; got = p.Take(got) {
			rest = rest[p.Offer(rest):]
			require.LessOrEqual(t, p.Len(), capacity)
			if len(rest) > 0 {
				require.Equal(t, capacity, p.Len(), "a writer waits only for a full pipe")
			}
		}
		require.Equal(t, sent, got)
	})
}
