//go:build e2e

package bazel_test

import (
	"crypto/rand"
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var scaleFixtures = flag.Int("fixtures", 2000, "the size of BenchmarkScale's corpus")

const scaleSettings = `format = 1
id = "scale"

[decoder]
run = ["{bin}", "serve"]
protocol = "worker"

[bazel]
decoder = "//decoder/cmd/adscript"
shards = %d

[areas.derived]
kind = "derived"
`

// BenchmarkScale gives the figures of docs/bazel.md, in seconds. Each includes
// Bazel's start-up with a running server, and none the compiling of Go.
func BenchmarkScale(b *testing.B) {
	w := open(b, checkout(b), ".")
	w.gazelle(b)
	w.must(b, w.bazel, "build", "//decoder/cmd/adscript", "//tools/rules/...", "//tools/cmd/icecore")

	for _, shards := range []int{0, 4} {
		b.Run(fmt.Sprintf("shards=%d", shards), func(b *testing.B) {
			w.restoreAfter(b)
			unique := rand.Text() // No cache has a result for these files.
			w.write(b, "scale/corpus.toml", fmt.Sprintf(scaleSettings, shards))
			for i := range *scaleFixtures {
				w.write(b, fmt.Sprintf("scale/derived/%d.ad", i), fmt.Sprintf("open %s%d\n", unique, i))
			}
			w.must(b, icecore(b), "add", "--each", "scale/derived", "--from", "a benchmark", "--bin", "bazel-bin/decoder/cmd/adscript/adscript_/adscript")

			timed := func(metric string, work func()) {
				start := time.Now()
				work()
				b.ReportMetric(time.Since(start).Seconds(), metric+"-s")
			}
			test := func(metric string, ran, failed int) {
				timed(metric, func() {
					r := w.test(b, "//scale:all")
					require.Len(b, r.ran, ran)
					require.Len(b, r.failed, failed)
				})
			}
			b.ReportMetric(0, "ns/op")
			timed("gazelle", func() { w.run(b, "//:gazelle", "scale") })
			test("cold", *scaleFixtures+1+shards, 0)
			test("cached", 0, 0)

			original := w.read(b, "scale/derived/0.ad")
			w.write(b, "scale/derived/0.ad", original+"\n")
			test("edit", 2+min(shards, 1), 2+min(shards, 1))
			w.write(b, "scale/derived/0.ad", original)
			require.Empty(b, w.test(b, "//scale:all").failed)

			const main = "decoder/cmd/adscript/main.go"
			w.write(b, main, w.read(b, main)+fmt.Sprintf("\nfunc init() { os.Setenv(\"CHANGED\", %q) }\n", unique))
			w.must(b, w.bazel, "build", "//decoder/cmd/adscript")
			if shards == 0 {
				test("decoder", *scaleFixtures+1, 0)
			} else {
				test("decoder", shards+1, 0)
			}
		})
	}
}
