package session

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/decoder/bytepath/internal/frame"
	"github.com/icecore-dev/icecore/decoder/bytepath/internal/interpreter"
	"github.com/icecore-dev/icecore/decoder/bytepath/internal/profile"
)

func TestScenariosShowWhatTheyAreFor(t *testing.T) {
	type outcome struct {
		reassembly                                                 string
		open, complete, empty, errors, resets, corrupted, replayed int
	}
	want := map[string]outcome{
		"byte_single_flow_echo":      {reassembly: "not_needed", open: 1, complete: 1},
		"byte_many_small_flows":      {reassembly: "not_needed", open: 8, complete: 8},
		"byte_large_flow_fragmented": {reassembly: "complete", open: 1, complete: 1},
		"byte_mixed_flows":           {reassembly: "complete", open: 4, complete: 3, empty: 1, errors: 1},
		"byte_reset_isolation":       {reassembly: "partial", open: 3, complete: 2, empty: 1, resets: 1},
		"byte_corruption_rejection":  {reassembly: "not_needed", open: 2, complete: 1, empty: 1, corrupted: 1},
		"byte_replay_rejection":      {reassembly: "not_needed", open: 1, complete: 1, replayed: 1},
	}
	require.Len(t, Scenarios(), len(want))
	for seed := range uint64(100) {
		codec := interpreter.New(profile.Compile(seed))
		for _, scenario := range Scenarios() {
			summary, err := Run(codec, seed, scenario)
			require.NoError(t, err)
			s := summary.Semantic
			require.Equal(t, want[scenario], outcome{
				s.Reassembly, s.MostStreamsOpen, s.SinksComplete, s.SinksEmpty, s.TargetErrors, s.Resets, s.CorruptionRejections, s.ReplayRejections,
			}, "seed %d, %s", seed, scenario)
			require.Equal(t, s.SinksComplete, s.EchoesComplete)
			require.Equal(t, s.FramesEncoded-s.CorruptionRejections, s.FramesAccepted)
			require.Zero(t, s.SinksWrong+s.MalformedRejections+s.SequenceRejections)
			if scenario == "byte_large_flow_fragmented" {
				require.Equal(t, "heavy", s.Backpressure)
				require.Positive(t, summary.Shape.SplitReads)
			}
			again, err := Run(codec, seed, scenario)
			require.NoError(t, err)
			require.Equal(t, summary, again)
		}
	}
}

// garbling is a decoder that changes what it delivers.
type garbling struct{ frame.Codec }

func (g garbling) Decode(b []byte) (frame.Frame, error) {
	f, err := g.Codec.Decode(b)
	f.Payload = bytes.Replace(f.Payload, []byte("canary"), []byte("Canary"), 1)
	return f, err
}

func TestASinkNeedsTheVeryBytes(t *testing.T) {
	summary, err := Run(garbling{interpreter.New(profile.Compile(1))}, 1, "byte_single_flow_echo")
	require.NoError(t, err)
	assert.Equal(t, 1, summary.Semantic.SinksWrong)
	assert.Zero(t, summary.Semantic.SinksComplete+summary.Semantic.EchoesComplete)
}

func TestHygieneSeesACanary(t *testing.T) {
	summary := Summary{Trace: []Event{{Event: echoTarget}}}
	require.NoError(t, summary.conclude())
	assert.Equal(t, "leaked", summary.Semantic.Hygiene)
}
