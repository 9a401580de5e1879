package adscript

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

const (
	targetTag  = "# agent-device:target-v1 "
	targetsTag = "# agent-device:targets-v1 "
	least      = `{"role":"a","verification":"verified"}`
)

// with adds members to the least evidence; a duplicate key overrides.
func with(members string) string { return least[:len(least)-1] + "," + members + "}" }

func annotated(members string) string { return targetTag + with(members) + "\nback" }

func dragged(source, destination string) string {
	return targetsTag + `{"source":` + source + `,"destination":` + destination + "}\ngesture drag a b"
}

// padded is evidence whose compact form has the given size.
func padded(size int) string {
	return with(`"pad":"` + strings.Repeat("x", size-len(with(`"pad":""`))) + `"`)
}

func TestEvidence(t *testing.T) {
	got := mustParse(t, annotated(` "r\u006fle" : " b " , "id":"e\u0301", "label":" x\u00a0\n y ", "other":[{"role":"}"}],`+
		`"ancestry":[{"role":"","id":7,"label":" "}], "sibling":2e1, "viewportOrder":9007199254740991,`+
		`"scrollRegion":{"role":"list","id":"l"}, "rect":{"x":-1.5,"y":0,"width":3,"height":4}, "verification":"unverifiable"`))
	assert.Equal(t, &Evidence{
		Element:  Element{Role: " b ", ID: "é", Label: "x y"},
		Ancestry: []Element{{}}, Sibling: 20, ViewportOrder: 1<<53 - 1,
		ScrollRegion: &Element{Role: "list", ID: "l"}, Rect: &Rect{X: -1.5, Width: 3, Height: 4},
	}, got.Actions[0].Target)
	assert.Equal(t, `{"ancestry":[{"role":""}],"id":"é","label":"x y","rect":{"height":4,"width":3,"x":-1.5,"y":0},"role":" b ",`+
		`"scrollRegion":{"id":"l","role":"list"},"sibling":20,"verification":"unverifiable","viewportOrder":9007199254740991}`,
		string(got.Actions[0].Target.appendJSON(nil)))
}

func TestAnnotationBindsToOneAction(t *testing.T) {
	actions := mustParse(t, dragged(with(`"id":"from"`), with(`"id":"to"`))+"\nback").Actions
	assert.Equal(t, "from", actions[0].Targets.Source.ID)
	assert.Equal(t, "to", actions[0].Targets.Destination.ID)
	assert.Nil(t, actions[1].Targets)
}

func TestWhatIsAnAnnotation(t *testing.T) {
	for _, c := range []struct {
		reason, line string
		is           bool
	}{
		{"the space is optional and the version a number", "#agent-device:target-v001\t" + least, true},
		{"a CR may come before the payload", targetTag + "\r" + least, true},
		{"a CR may not be in it", targetTag + with("\r\"a\":1"), false},
		{"nor may a line separator", targetTag + with("\"a\":\"\u2028\""), false},
		{"another version is a comment", "# agent-device:target-v10 {", false},
		{"the payload needs whitespace before it", "# agent-device:target-v1" + least, false},
		{"there is one hash", "#" + targetTag + least, false},
	} {
		t.Run(c.reason, func(t *testing.T) {
			assert.Equal(t, c.is, mustParse(t, c.line+"\nback").Actions[0].Target != nil)
		})
	}
}

func TestLimitsAreInclusive(t *testing.T) {
	mustParse(t, targetTag+padded(4096)+"\nback")
	mustParse(t, dragged(padded(4096), padded(4096)+strings.Repeat(" ", 8320-2*4096-len(`{"source":,"destination":}`))))
	mustParse(t, annotated(`"ancestry":[`+strings.Repeat(`{"role":""},`, 7)+`{"role":""}]`))
	mustParse(t, annotated(`"label":"  `+strings.Repeat("e\u0301", 128)+`  "`))
}

func TestCompactSize(t *testing.T) {
	for _, c := range []struct{ reason, written, compact string }{
		{"whitespace goes", "[ true , { } ,\t[ ] , null ]", `[true,{},[],null]`},
		{"numbers are printed again", `[1.000,1e20,-0,1e999]`, `[1,100000000000000000000,0,null]`},
		{"strings have the fewest escapes", `"\u0041\/\u000a\u0001\ud83d\ude00\u2028"`, "\"A/\\n\\u0001😀\u2028\""},
		{"the last duplicate counts", `{"a":"long","\u0061":1}`, `{"a":1}`},
		{"lone surrogates stay apart", `{"\ud800":1,"\ud801":2,"\uD800":3}`, `{"\ud800":3,"\ud801":2}`},
	} {
		t.Run(c.reason, func(t *testing.T) {
			size, rest := compactSize(c.written)
			assert.Equal(t, len(c.compact), size)
			assert.Empty(t, rest)
		})
	}
}

func TestLongRunOfMarksGetsNoJoiner(t *testing.T) {
	acutes := strings.Repeat("\u0301", 40)
	assert.Equal(t, "\u1ea1"+acutes, nfc("a"+acutes+"\u0323"), "the dot sorts first and composes")
}

func TestOwnNormalisationAgreesOnShortRuns(t *testing.T) {
	runes := rapid.RuneFrom([]rune("aeo\u0301\u0302\u031b\u0323\u0344\u034f\u1ea1\u212b\u1100\u1161\u11a8\u0b47\u0b3e\u0958\u0f73"))
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringOfN(runes, 0, 10, -1).Draw(t, "s")
		assert.Equal(t, norm.NFC.String(s), compose(decompose(s)))
	})
}
