package adscript

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/decoder"
)

const (
	sessionHeader = "# Sign in and order.\ncontext platform=ios timeout=60000\nenv APP=\"Corner Shop\"\n\n"
	sessionSteps  = `open "${APP}" --relaunch --metro-port 8081
wait "label=\"Sign in\"" 30000
snapshot -i
fill id=email "ada@example.com" --delay-ms 20
click role=button label=Continue
scroll down 0.6
swipe 200 700 200 250 --count 2
gesture pan 220 700 180 0 500
is exists "label=Basket || label=\"Your order\""
screenshot "./out/basket.png" --scale 0.5
back
`
	sessionAnnotated = `# agent-device:target-v1 {"id":"pay","role":"button","label":"Pay now","ancestry":[{"role":"toolbar"}],"sibling":1,"verification":"verified"}
click @e12~s3 "Pay now"
`
	session = sessionHeader + sessionSteps + sessionAnnotated
)

// benchmark times run on scripts of about 4 KiB, and reports the ratio to
// hashing the same bytes. run handles one script b.N times.
func benchmark(b *testing.B, run func(b *testing.B, script []byte)) {
	for _, c := range []struct{ name, steps string }{{"plain", sessionSteps}, {"annotated", sessionSteps + sessionAnnotated}} {
		script := []byte(sessionHeader + strings.Repeat(c.steps, 4096/len(c.steps)))
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(script)))
			b.ReportAllocs()
			run(b, script)
			b.StopTimer()
			start := time.Now()
			for range b.N {
				sha256.Sum256(script)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(time.Since(start)), "x-sha256")
		})
	}
}

func BenchmarkDecode(b *testing.B) {
	benchmark(b, func(b *testing.B, script []byte) {
		for range b.N {
			if r, err := Decode(decoder.Input{Data: script}); r.Outcome != decoder.Readable {
				b.Fatal(r.Message, err)
			}
		}
	})
}

// BenchmarkServe adds the cost of the worker protocol, without that of a pipe.
func BenchmarkServe(b *testing.B) {
	benchmark(b, func(b *testing.B, script []byte) {
		request := []byte(`{"name":"a.ad","data":"` + base64.StdEncoding.EncodeToString(script) + "\"}\n")
		requests := make([]io.Reader, b.N)
		for i := range requests {
			requests[i] = bytes.NewReader(request)
		}
		b.ResetTimer()
		require.NoError(b, Serve(io.MultiReader(requests...), io.Discard))
	})
}
