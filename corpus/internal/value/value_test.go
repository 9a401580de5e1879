package value

import (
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
)

func canonical(t require.TestingT, text string, ignore ...string) Value {
	v, err := New([]byte(text), ignore)
	require.NoError(t, err)
	return v
}

// TestVectors holds the vectors of docs/manifest.md. Their digests come from sha256sum.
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
		{reason: "an ignored element keeps its place", in: `[[1],2,3]`, ignore: []string{"/0"}, want: `[null,2,3]`},
	} {
		v := canonical(t, c.in, c.ignore...)
		assert.True(t, v.JSON, c.reason)
		assert.Equal(t, c.want, string(v.Bytes), c.reason)
		assert.Equal(t, v, canonical(t, string(v.Snapshot()), c.ignore...), c.reason)
	}
}

func TestAnythingElseIsBytes(t *testing.T) {
	for _, text := range []string{
		`{"a":1,"\u0061":2}`, `{"b":1,"a":1,"b":1}`, `"\ud800"`, "\"\xff\"", "\ufeff{}", "{} {}", "{}\n{}\n", `[1,]`, `{"a"`, `[`, `NaN`, `01`, " ",
	} {
		assert.Equal(t, Value{Bytes: []byte(text)}, canonical(t, text, "/b"))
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
		require.Equal(t, got, string(canonical(t, a.FloatString(130)).Bytes), "another spelling of %s", text)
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

func TestCompare(t *testing.T) {
	long := strings.Repeat("é", 200)
	for _, c := range []struct {
		reason, was, now string
		want             []string
		rounding         bool
	}{
		{reason: "equal values have no difference", was: `{"a":1}`, now: `{"a":1.0}`},
		{reason: "one insertion is one difference", was: `[1,2,3]`, now: `[1,9,2,3]`, want: []string{"/1: was absent, now 9"}},
		{reason: "null is not absence", was: `{"a/b":null}`, now: `{}`, want: []string{"/a~1b: was null, now absent"}},
		{reason: "a changed type shows both sides", was: `[]`, now: `{}`, want: []string{"the whole value: was [], now {}"}},
		{reason: "text differs by line", was: "a\nb\nc\n", now: "a\nB\nc\n", want: []string{`line 2: was "b", now "B"`}},
		{reason: "a lost line end shows", was: "a\n", now: "a", want: []string{`line 1: was "a", now "a" (no line end)`}},
		{reason: "binary differs by byte", was: "\x00\x01\x02", now: "\x00\x01", want: []string{"byte 2: was 02, now absent"}},
		{
			reason: "a long excerpt shows the difference", was: `["` + long + `a"]`, now: `["` + long + `b"]`,
			want: []string{"/0: was …" + long[:40] + `a", now …` + long[:40] + `b"`},
		},
		{reason: "a float64's last digit is rounding", was: `[0.7071067811865476]`, now: `[0.7071067811865475]`, rounding: true},
		{reason: "so is a float32's, in text", was: "x = 0.70710677\n", now: "x = 0.70710683\n", rounding: true},
		{reason: "a large whole number is not", was: `[9007199254740001]`, now: `[9007199254740002]`, want: []string{"/0: was 9007199254740001, now 9007199254740002"}},
		{reason: "lost precision is not", was: `[3.141592653589793]`, now: `[3.1415927]`, want: []string{"/0: was 3.141592653589793, now 3.1415927"}},
		{reason: "another spelling in a string is not", was: `["1000.5"]`, now: `["1.0005e3"]`, want: []string{`/0: was "1000.5", now "1.0005e3"`}},
	} {
		d := Compare(canonical(t, c.was), canonical(t, c.now))
		assert.Equal(t, c.rounding, d.Rounding, c.reason)
		var got []string
		for _, difference := range d.Shown {
			got = append(got, difference.String())
		}
		if !c.rounding {
			assert.Equal(t, c.want, got, c.reason)
		}
	}
}
