//go:build e2e && linux

package speed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/tools/internal/e2e"
)

// BenchmarkFreeze races add --each against the least that it must do: read each file twice,
// write the corpus, and get it onto the disk.
func BenchmarkFreeze(b *testing.B) {
	icecore, adscript := e2e.Build(b, "tools/cmd/icecore"), e2e.Build(b, "decoder/cmd/adscript")
	script := scripts(b)
	for _, size := range []struct{ count, rounds int }{{3000, rounds}, {30_000, 3}} {
		b.Run(strconv.Itoa(size.count), func(b *testing.B) {
			dir := b.TempDir()
			for i := range size.count {
				e2e.Write(b, filepath.Join(dir, fmt.Sprintf("in/%03d/%06d.ad", i/1000, i)), script(i))
			}
			// Each run writes a new folder. Deleting the last one would slow down the next on ext4.
			old := 0
			setAside := func(name string) {
				old++
				err := os.Rename(filepath.Join(dir, name), filepath.Join(dir, "old"+strconv.Itoa(old)))
				if err != nil {
					require.ErrorIs(b, err, os.ErrNotExist)
				}
			}
			add := command(dir, icecore, "add", "--each", "in", "--from", "a benchmark", "--corpus", "c")
			add.before = func() {
				setAside("c")
				e2e.Run(b, dir, icecore, "init", "c", "--protocol", "worker", "--values", "digest",
					"--", adscript, "serve").Exits(0)
				e2e.Run(b, dir, "sync").Exits(0)
			}
			peer := command(dir, "sh", "-c", `"$0" check c && "$0" check c && cp -R c copy && sync`, icecore)
			peer.before = func() {
				setAside("copy")
				e2e.Run(b, dir, "sync").Exits(0)
			}
			raceFor(b, size.rounds, add, peer, 1.5)
		})
	}
}

// BenchmarkWorkerStarts counts how often a worker starts while 200 files are frozen.
func BenchmarkWorkerStarts(b *testing.B) {
	icecore, adscript := e2e.Build(b, "tools/cmd/icecore"), e2e.Build(b, "decoder/cmd/adscript")
	dir, script := b.TempDir(), scripts(b)
	for i := range 200 {
		e2e.Write(b, filepath.Join(dir, fmt.Sprintf("derived/%03d.ad", i)), script(i))
	}
	const counted = `echo >>starts; exec "$0" serve`
	freeze(b, icecore, dir, 200, "--protocol", "worker", "--", "sh", "-c", counted, adscript)
	starts, err := os.ReadFile(filepath.Join(dir, "starts"))
	require.NoError(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(strings.Count(string(starts), "\n")), "starts")
	b.ReportMetric(25, "target")
}

// commitAll commits the whole folder, in a repository that it makes if there is none.
const commitAll = "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm all"

// BenchmarkManyWrittenFiles reports the processor time of each command on a writer with 100,000
// files, as a ratio to that with 10,000. Each runs once. They must also work in 512 MiB of memory.
func BenchmarkManyWrittenFiles(b *testing.B) {
	icecore, adscript := e2e.Build(b, "tools/cmd/icecore"), e2e.Build(b, "decoder/cmd/adscript")
	b.Setenv("ICECORE_CACHE", b.TempDir())
	steps := []struct{ name, script string }{
		{"record", `"$0" record --release v1`},
		{"repeat", `"$0" record --release v1`},
		{"check", `"$0" check`},
		{"forward", `printf '[forward]\nreleases = { tags = "v*" }\n' >>c/corpus.toml && "$0" check --forward`},
		{"verify", `"$0" verify`},
	}
	costs := func(b *testing.B, count int, memoryKiB string) (took []time.Duration) {
		dir := b.TempDir()
		e2e.Write(b, filepath.Join(dir, "serve.sh"), `exec "$1" serve`)
		e2e.Write(b, filepath.Join(dir, "write.sh"), `for i in $(seq $1); do echo wait $i >"$2/$i.ad"; done`)
		e2e.Run(b, dir, "sh", "-c", commitAll+" && git config gc.auto 0 && git tag v1").Exits(0)
		e2e.Run(b, dir, icecore, "init", "c", "--protocol", "worker", "--values", "digest",
			"--writer", fmt.Sprintf("many=sh {src}/write.sh %d {out}", count), "--", "sh", "{src}/serve.sh", adscript).
			Exits(0)
		e2e.Replace(b, filepath.Join(dir, "c/corpus.toml"), "[writers.many]", "[writers.many]\neach = true")
		for _, step := range steps {
			if step.name == "verify" {
				e2e.Run(b, dir, "sh", "-c", commitAll).Exits(0)
			}
			cmd := exec.CommandContext(b.Context(), "sh", "-c", "ulimit -d "+memoryKiB+" && "+step.script, icecore)
			cmd.Dir = dir
			output, err := cmd.Output()
			require.NoError(b, err, step.name)
			require.Regexp(b, fmt.Sprintf(`: (%d|%d) \w+\n$`, count, 2*count), string(output[max(0, len(output)-200):]))
			took = append(took, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
		return took
	}
	b.Run("growth", func(b *testing.B) {
		small, large := costs(b, 10_000, "unlimited"), costs(b, 100_000, "unlimited")
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(15, "target")
		for i, step := range steps {
			b.ReportMetric(large[i].Seconds()/small[i].Seconds(), "ratio-"+step.name)
			b.ReportMetric(large[i].Seconds(), "s-"+step.name)
		}
	})
	b.Run("capped", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		for i, took := range costs(b, 100_000, "524288") {
			b.ReportMetric(took.Seconds(), "s-"+steps[i].name)
		}
	})
}
