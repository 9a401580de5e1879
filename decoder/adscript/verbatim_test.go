package adscript

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/icecore-dev/icecore/decoder"
)

func TestWhichLinesAreCopied(t *testing.T) {
	for line, want := range map[string]bool{
		"back":                       true,
		"wait ${WHAT} 5000\r\nclose": true,
		`click "label=\"Café\"\n"`:   true,
		"fill id=hour 06":            true,
		"swipe 1 2 3 4":              true,
		"fill 10 20":                 false,
		"click role=button label=OK": false,
		"click @e1":                  false,
		"open app --relaunch":        false,
		`type "\u0041"`:              false,
		"reboot":                     false,
	} {
		_, copied := new(parser).copyLine(line, 0)
		assert.Equal(t, want, copied, "%q", line)
	}
}

// Decode copies the lines that it can, and Parse copies none.
func TestCopiedLinesMeanWhatParsedOnesDo(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.checks", "30000"))
	names := []string{"context", "env", "reboot", "clicks", `"click"`, "#", ""}
	for _, c := range slices.Concat(commands[:]...) {
		names = append(names, c.name)
	}
	slices.Sort(names)
	annotationLine := strings.TrimSuffix(annotated(`"id":"a"`), "back")
	usual := rapid.SampledFrom([]string{"a", "1", `"2"`, `"b c"`, "tap", "Infinity", "${A}", `""`, `"\"\\\b\f\n\r\t"`})
	odd := rapid.SampledFrom([]string{
		"", "-i", `"--raw"`, "--count", "-1", "@e1~s2", `"@e1"`, `" 3"`, `"\n4"`, "$", "é", "\"é\x7f\u2028\"", "\xff",
		`"\u002di"`, `"\/"`, `"\x"`, `"\`, `"a`, `"a"b`, `a"b`, `a\b`, "'a b'", "\"\t\"", "\ta", "a\rb", "a\u00a0b",
	})
	rapid.Check(t, func(t *rapid.T) {
		script := rapid.SampledFrom([]string{"", "\n", " ", "back\n", annotationLine}).Draw(t, "before") + rapid.SampledFrom(names).Draw(t, "command")
		for _, argument := range rapid.SliceOfN(rapid.OneOf(usual, usual, odd), 0, 6).Draw(t, "arguments") {
			script += " " + argument
		}
		script += rapid.SampledFrom([]string{"", "\n", "\r", "\r\n", "\r\r\n", "\n\nclose", "\nenv A=1", "\n\""}).Draw(t, "after")

		got, err := Decode(decoder.Input{Data: []byte(script)})
		require.NoError(t, err)
		if parsed := requireParsesTo(t, []byte(script), got); parsed != nil {
			require.True(t, slices.Equal(parsed.Features(), got.Features), "%q gives %q", script, got.Features)
		}
	})
}
