package value

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/icecore-dev/icecore/corpus/manifest"
)

func canonical(t require.TestingT, text string, ignore ...string) Value {
	v, err := New([]byte(text), ignore)
	require.NoError(t, err)
	return v
}

// TestVectors checks the vectors of docs/manifest.md. Their digests come from sha256sum.
func TestVectors(t *testing.T) {
	for output, digest := range map[string]string{
		`{"b": [1.50, 1e2, -0.0], "a": "\u00e9\/"}`:   "63572eadc89e37b23ca37229918a353837e7c67d7f87861cf33ee5c6353b810b",
		`[12345678901234567890123, 1E+21, 0.0000001]`: "bc26261becb0f41c27902246cba82d2383fa6b59b8f68cf3b0934d9fcebb534b",
		"not JSON\n": "90801d4bc35f12b2a50a3a4fac96da0f3961980480459e6226c43803a7c56f74",
		"":           "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
	} {
		assert.Equal(t, digest, canonical(t, output).Digest(), output)
	}
}

func TestCanonicalForm(t *testing.T) {
	for _, c := range []struct {
		reason, in, want string
		ignore           []string
	}{
		{reason: "keys sort by their UTF-8 bytes, unescaped", in: `{"😀":1,"\uff5e":2,"\n":3,"A":{"z":0,"y":0}}`, want: `{"\n":3,"A":{"y":0,"z":0},"～":2,"😀":1}`},
		{reason: "a string has only the escapes that it needs", in: `"\u003c\u2028\u001F\u0008\"\u007f"`, want: "\"<\u2028\\u001f\\b\\\"\x7f\""},
		{reason: "no digit of a long number is lost", in: `[9007199254740993, 0.12345678901234567890123456789]`, want: `[9007199254740993,0.12345678901234567890123456789]`},
		{reason: "the layout of a number changes at the stated bounds", in: `[1e20,10e20,1e-6,10e-8,1234567890123456789012.0,1e400]`, want: `[100000000000000000000,1e+21,0.000001,1e-7,1234567890123456789012,1e+400]`},
		{reason: "empty containers survive", in: " {\"a\": [ ], \"b\": { }}\r\n", want: `{"a":[],"b":{}}`},
		{reason: "an ignored member goes", in: `{"t":1,"a/b":2,"c":3}`, ignore: []string{"/t", "/a~1b", "/absent/x"}, want: `{"c":3}`},
		{reason: "a star is one step", in: `{"e":[{"n":1,"k":{"n":2}},{"n":3}]}`, ignore: []string{"/e/*/n"}, want: `{"e":[{"k":{"n":2}},{}]}`},
		{reason: "two stars are any number of steps", in: `{"at":1,"k":[{"at":2,"k":{"at":3,"b":4}}]}`, ignore: []string{"/**/at"}, want: `{"k":[{"k":{"b":4}}]}`},
		{reason: "two stars work twice in a pointer", in: `{"t":1,"m":{"t":2,"m":[{"t":3,"u":4}]}}`, ignore: []string{"/**/m/**/t"}, want: `{"m":{"m":[{"u":4}]},"t":1}`},
		{reason: "an ignored element keeps its place", in: `[[1],2,3]`, ignore: []string{"/0"}, want: `[null,2,3]`},
	} {
		v := canonical(t, c.in, c.ignore...)
		assert.True(t, v.JSON, c.reason)
		assert.Equal(t, c.want, string(v.Bytes), c.reason)
		assert.Equal(t, v.Bytes, canonical(t, string(v.Snapshot()), c.ignore...).Bytes, c.reason)
	}
}

func TestAnythingElseIsBytes(t *testing.T) {
	for _, text := range []string{
		`{"a":1,"\u0061":2}`, `{"b":1,"a":1,"b":1}`, `"\ud800"`, "\"\xff\"", "\ufeff{}", "{} {}", "{}\n{}\n", `[1,]`, `{"a"`, `[`, `NaN`, `01`, " ",
	} {
		v := canonical(t, text, "/b")
		assert.False(t, v.JSON, text)
		assert.Equal(t, text, string(v.Bytes))
	}
}

func TestLimits(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	assert.Len(t, canonical(t, nested(MaxDepth)).Snapshot(), 2*MaxDepth+1, "a deep snapshot is not indented")
	_, err := New([]byte(nested(MaxDepth+1)), nil)
	require.ErrorContains(t, err, "nested past icecore's limit")
	_, err = New([]byte("1e99999999999999999999"), nil)
	require.ErrorContains(t, err, "exponent")
}

func TestWhatIsAcceptedAtTheLimitsCanBeReadAgain(t *testing.T) {
	accepted, refused := 0, 0
	for _, digits := range []string{"0", "1", "-100", "12.5", "0.001", "1000.000"} {
		for _, limit := range []int64{-1 << 61, 1 << 61} {
			for exponent := limit - 5; exponent <= limit+5; exponent++ {
				text := fmt.Sprintf("[%se%d]", digits, exponent)
				v, err := New([]byte(text), nil)
				if err != nil {
					require.ErrorContains(t, err, "limit of 2^61", text)
					refused++
					continue
				}
				again, err := Stored(v.Snapshot(), false)
				require.NoError(t, err, text)
				assert.Equal(t, v.Digest(), again.Digest(), text)
				accepted++
			}
		}
	}
	assert.Positive(t, accepted)
	assert.Positive(t, refused)
}

func TestSnapshotsAreIndentedAsJSONUsuallyIs(t *testing.T) {
	for _, text := range []string{
		`1`, `"a"`, `[]`, `{}`, `[[],{},[[]],[{}]]`, `{"":"","a:":"{[,\"]}\\","b":{"c":[1,"]",null],"d":{}},"e":[["x"]]}`,
		strings.Repeat("[", 40) + "1" + strings.Repeat("]", 40),
	} {
		var want bytes.Buffer
		require.NoError(t, json.Indent(&want, []byte(text), "", "  "))
		snapshot := canonical(t, text).Snapshot()
		assert.Equal(t, want.String()+"\n", string(snapshot))
		assert.Equal(t, len(snapshot), cap(snapshot), "a large one has no room to spare")
	}
}

func TestAFinalLineFeedCostsNoCopy(t *testing.T) {
	output := []byte("[1]\n")
	v, err := New(output, nil)
	require.NoError(t, err)
	assert.Equal(t, "[1]", string(v.Bytes))
	assert.Same(t, &output[0], &v.Bytes[0])
}

func seeded(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.checks", "2000"))
}

func TestNumbersKeepTheirValue(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,25})?([eE][-+]?[0-9]{1,2})?`).Draw(t, "number")
		got := string(canonical(t, text).Bytes)
		a, _ := new(big.Rat).SetString(text)
		b, ok := new(big.Rat).SetString(got)
		require.True(t, ok, got)
		require.Zero(t, a.Cmp(b), "%s became %s", text, got)
		require.Equal(t, got, string(canonical(t, a.FloatString(130)).Bytes), "another way to write %s", text)
	})
}

func TestFloatsComeOutAsJavaScriptPrintsThem(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float64().Filter(func(f float64) bool { return f != 0 && !math.IsInf(f, 0) }).Draw(t, "float")
		want, err := json.Marshal(f)
		require.NoError(t, err)
		require.Equal(t, string(want), string(canonical(t, fmt.Sprint(f)).Bytes))
	})
}

func TestExactForm(t *testing.T) {
	for _, c := range []struct{ reason, in, ignore, want string }{
		{"nothing is rewritten", "{\"b\": -0.0, \"a\": \"\\u0041\"}\n", "/x", "{\"b\": -0.0, \"a\": \"\\u0041\"}\n"},
		{"the first member goes with its comma", `{ "t": 1, "a": 5.0 }`, "/t", `{ "a": 5.0 }`},
		{"so does the last", `{ "a": 5.0, "t": [1, {}] }`, "/t", `{ "a": 5.0 }`},
		{"and the only one", `{ "t": 1 }`, "/t", `{}`},
		{"an element becomes null", `[1.0, [ 2 ], 3.0]`, "/1", `[1.0, null, 3.0]`},
	} {
		v, err := NewRules([]string{c.ignore}, manifest.ValueRules{Exact: true}).Read([]byte(c.in))
		require.NoError(t, err)
		assert.Equal(t, c.want, string(v.Snapshot()), c.reason)
		assert.Equal(t, canonical(t, c.in, c.ignore).Digest(), v.Digest(), "exact must not change the canonical digest")
		stored, err := Stored(v.Snapshot(), true)
		require.NoError(t, err)
		assert.Equal(t, v.Digest()+v.ExactDigest(), stored.Digest()+stored.ExactDigest(), c.reason)
	}
}

func TestAnExactSnapshotCountsItsWhiteSpace(t *testing.T) {
	v := Value{Bytes: []byte("1"), JSON: true, hasExact: true, exact: make([]byte, MaxSnapshot)}
	assert.False(t, v.FitsSnapshot())
	v.exact = v.exact[1:]
	assert.True(t, v.FitsSnapshot())
}
