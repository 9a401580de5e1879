//go:build e2e

package codegen

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// withInterpreter writes a module, and adds the interpreter and the tests that need both backends.
func withInterpreter(tb testing.TB, seeds []uint64) string {
	tb.Helper()
	dir := tb.TempDir()
	require.NoError(tb, Write(dir, seeds))
	for _, pkg := range []string{"interpreter", "profile"} {
		require.NoError(tb, os.CopyFS(filepath.Join(dir, "internal", pkg), os.DirFS(filepath.Join("..", pkg))))
	}
	tests, err := os.ReadFile("testdata/backends_test.go.txt")
	require.NoError(tb, err)
	require.NoError(tb, os.WriteFile(filepath.Join(dir, "protocol", "backends_test.go"), tests, 0o600))
	return dir
}

func TestModulesPassTheirTestsAndAgreeWithTheInterpreter(t *testing.T) {
	seeds, err := appendSeeds([]uint64{math.MaxUint64}, "0..39")
	require.NoError(t, err)
	_, err = execute(t.Context(), withInterpreter(t, seeds), nil, "go", "test", "-trimpath", "./protocol")
	require.NoError(t, err)
}

func TestGateReportsPlantedFaults(t *testing.T) {
	for _, c := range []struct{ reason, file, old, planted, want string }{
		{"a replay is accepted", "internal/receiver/sequence.go", "return frame.Replay", "return nil", "byte_replay_rejection"},
		{"a bad checksum is taken", codecFile, "return frame.Frame{}, frame.BadChecksum", "_ = sum", "bad_checksum"},
		{"the codec agrees only with itself", codecFile, "2166136261", "2166136262", "TestBytePathParityDecode"},
	} {
		t.Run(c.reason, func(t *testing.T) {
			dir, seeds := t.TempDir(), goldenSeeds[:1]
			require.NoError(t, Write(dir, seeds))
			source, err := os.ReadFile(filepath.Join(dir, c.file))
			require.NoError(t, err)
			require.Contains(t, string(source), c.old)
			source = bytes.ReplaceAll(source, []byte(c.old), []byte(c.planted))
			require.NoError(t, os.WriteFile(filepath.Join(dir, c.file), source, 0o600))
			require.ErrorContains(t, Check(t.Context(), dir, seeds), c.want)
		})
	}
}

// BenchmarkBackends times both backends in one process. For each operation it reports
// each one's best of five rounds, and how many times as fast the generated one is.
func BenchmarkBackends(b *testing.B) {
	out, err := execute(b.Context(), withInterpreter(b, goldenSeeds), nil,
		"go", "test", "-trimpath", "-run=^$", "-bench=Codec", "-benchtime=200ms", "-count=5", "./protocol")
	require.NoError(b, err)
	times := map[string][]float64{}
	for _, line := range regexp.MustCompile(`BenchmarkCodec/([a-z-]+/[a-z]+)\S*\s+\d+\s+([\d.]+) ns/op`).FindAllStringSubmatch(string(out), -1) {
		ns, err := strconv.ParseFloat(line[2], 64)
		require.NoError(b, err)
		times[line[1]] = append(times[line[1]], ns)
	}
	require.Len(b, times, 8)
	for _, operation := range []string{"encode-small", "decode-small", "encode-full", "decode-full"} {
		interpreted, generated := slices.Min(times[operation+"/interpreted"]), slices.Min(times[operation+"/generated"])
		b.Logf("%s: interpreted %.0f ns, generated %.0f ns", operation, interpreted, generated)
		b.ReportMetric(interpreted/generated, operation+"-ratio")
	}
	b.ReportMetric(0, "ns/op")
}
