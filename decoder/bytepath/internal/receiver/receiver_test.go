package receiver

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/icecore-dev/icecore/decoder/bytepath/internal/frame"
)

func TestSequencesAgreeWithAPlainSet(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		var s sequences
		seen, highest := map[int]bool{}, 0
		for _, step := range rapid.SliceOf(rapid.IntRange(-Window-2, Window+2)).Draw(t, "steps") {
			n := max(0, highest+step)
			var want error
			switch {
			case n > highest+Window:
				want = frame.FutureSequence
			case n == 0, n <= highest-Window:
				want = frame.OldSequence
			case seen[n]:
				want = frame.Replay
			default:
				seen[n], highest = true, max(highest, n)
			}
			require.Equal(t, want, s.admit(uint32(n)))
		}
	})
}

// feed returns a function that numbers frames and gives them to r.
func feed(r *Receiver) func(frame.Frame) (*Message, error) {
	var sequence uint32
	return func(f frame.Frame) (*Message, error) {
		sequence++
		f.Sequence = sequence
		return r.Accept(&f)
	}
}

func TestFragmentsJoinInAnyOrder(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		var r Receiver
		accept := feed(&r)
		message, err := accept(frame.Frame{Kind: frame.Control})
		for _, i := range rapid.Permutation([]uint32{0, 1, 2, 3}).Draw(t, "order") {
			require.NoError(t, err)
			require.Nil(t, message)
			message, err = accept(frame.Frame{Index: i, Count: 4, Payload: []byte{'a' + byte(i)}})
		}
		require.NoError(t, err)
		require.Equal(t, &Message{Bytes: []byte("abcd"), Fragments: 4}, message)
		require.Zero(t, r.held)
	})
}

func TestStreamsShareOneBoundAndAResetFreesIt(t *testing.T) {
	accept := feed(new(Receiver))
	half := make([]byte, MaxHeld/2+1)
	for _, step := range []struct {
		reason string
		frame  frame.Frame
		want   error
	}{
		{"open", frame.Frame{Kind: frame.Control, Stream: 1}, nil},
		{"open another", frame.Frame{Kind: frame.Control, Stream: 2}, nil},
		{"half fits", frame.Frame{Stream: 1, Count: 2, Payload: half}, nil},
		{"another stream's half does not", frame.Frame{Stream: 2, Count: 2, Payload: half}, frame.OversizedReassembly},
		{"nor do endless empty fragments", frame.Frame{Stream: 2, Count: MaxFragments + 1}, frame.OversizedReassembly},
		{"a reset gives the room back", frame.Frame{Kind: frame.Reset, Stream: 1}, nil},
		{"so now it fits", frame.Frame{Stream: 2, Count: 2, Payload: half}, nil},
		{"a reset stream stays shut", frame.Frame{Kind: frame.Control, Stream: 1}, frame.DataAfterReset},
	} {
		_, err := accept(step.frame)
		assert.Equal(t, step.want, err, step.reason)
	}
}

func TestStreamsAreBounded(t *testing.T) {
	accept := feed(new(Receiver))
	for stream := range uint32(MaxStreams) {
		_, err := accept(frame.Frame{Kind: frame.Control, Stream: stream})
		require.NoError(t, err)
	}
	_, err := accept(frame.Frame{Kind: frame.Control, Stream: MaxStreams})
	assert.Equal(t, frame.TooManyStreams, err)
}
