//go:build e2e

// Package page tries the HTML report in a real browser.
package page

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/tools/internal/e2e"
)

type document interface {
	Write(io.Writer, report.Format, report.Style) error
}

func save(t *testing.T, doc document) string {
	var page bytes.Buffer
	require.NoError(t, doc.Write(&page, report.HTML, report.Style{}))
	file := filepath.Join(t.TempDir(), "report.html")
	e2e.Write(t, file, page.String())
	return file
}

func entry(release, source string) *manifest.Entry {
	return &manifest.Entry{
		SHA256: strings.Repeat("5e", 32), Provenance: manifest.Provenance{Release: release, Source: source, Blob: strings.Repeat("b1", 20)},
		Verdict: manifest.Verdict{Outcome: decoder.Readable, ValueSHA256: strings.Repeat("d0", 32)},
	}
}

// check returns a report of some passing fixtures and three that fail, with a text in each place.
func check(passing int, text string) *report.Report {
	r := &report.Report{Command: "check"}
	for i := range passing {
		name := fmt.Sprintf("bank-%05d.rsbank", i)
		r.Results = append(r.Results, report.Result{Corpus: "compat", Path: "mined/" + name, Status: report.OK, Entry: entry("v1.0", "examples/"+name)})
	}
	e := entry("v2.0", text)
	e.Note, e.Changes = text, []manifest.Change{{Reason: "fractions " + text, Was: manifest.Verdict{Outcome: decoder.Refused, Code: text}}}
	r.Results = append(r.Results,
		report.Result{Corpus: "compat", Path: "mined/lax", Status: report.Loosened, Owed: "refused", Got: "readable"},
		report.Result{Corpus: "compat", Path: "mined/tempo", Status: report.ValueChanged, Diff: []report.Difference{{Field: "/bpm/" + text, Was: "120", Now: "120.5 " + text}}},
		report.Result{Corpus: "compat", Path: "mined/" + text, Status: report.Broke, Owed: "readable", Got: text, Cause: text, Next: "icecore accept " + text, Entry: e})
	r.Warn("compat", text)
	return r
}

// matrix returns one in which the second release adds a form and the third drops one.
func matrix(text string) *report.Matrix {
	reads, refuses := report.Cell{Outcome: decoder.Readable, Status: report.OK}, report.Cell{Outcome: decoder.Refused, Status: report.Broke, Message: text}
	other := report.Cell{Outcome: decoder.Readable, Status: report.ValueChanged, Diff: []report.Difference{{Field: "/bpm", Was: "120", Now: text}}}
	return &report.Matrix{
		Corpus: "compat", Releases: []string{"v1.0", "v2.0", "v3.0"},
		Fixtures: []report.MatrixFixture{{Path: "mined/plain", Entry: entry("v1.0", text)}, {Path: "mined/" + text, Entry: entry("v1.0", text)}, {Path: "mined/new", Entry: entry("v2.0", text)}},
		Columns: []report.Column{
			{Name: "v1.0", Cells: []report.Cell{reads, reads, refuses}},
			{Name: "v2.0", Cells: []report.Cell{reads, reads, reads}},
			{Name: "v3.0", Cells: []report.Cell{reads, refuses, other}},
			{Name: text, Error: text},
		},
	}
}

func comparison(text string) *report.Comparison {
	e := entry("v1.0", text)
	return &report.Comparison{Corpus: "compat", Old: "v1.0", New: text, Unchanged: 40, Changes: []report.Change{
		{Path: "mined/" + text, Status: report.Broke, Was: &e.Verdict, Now: &manifest.Verdict{Outcome: decoder.Refused, Code: text}, Reasons: []string{text}, Hint: text, Entry: e},
		{Path: "mined/new", Status: report.Added, Now: &e.Verdict, Entry: e},
	}}
}

func pages(t *testing.T, text string) map[string]string {
	failed := check(60, text)
	failed.Fail("other", errors.New(text))
	return map[string]string{"check": save(t, failed), "matrix": save(t, matrix(text)), "compare": save(t, comparison(text))}
}

func rows(b *browser) []string {
	return eval[[]string](b, `$$("summary code").map((n) => n.textContent)`)
}

func focused(b *browser) string {
	return eval[string](b, `(document.activeElement.querySelector("code") ?? document.activeElement).textContent`)
}

func TestPage(t *testing.T) {
	b := start(t)
	for _, c := range []struct {
		name string
		test func(*testing.T, *browser)
	}{
		{"filter", filter}, {"keyboard", keyboard}, {"contrast", contrast}, {"narrow", narrow}, {"heat map", heatMap},
		{"hostile text", hostileText}, {"ten thousand", tenThousand}, {"no script", noScript},
	} {
		t.Run(c.name, func(t *testing.T) {
			b.t = t
			c.test(t, b)
			assert.Empty(t, b.complaints)
		})
	}
}

func filter(t *testing.T, b *browser) {
	b.open(save(t, check(3, "swipe")), 1200, "light")
	all := rows(b)
	assert.Equal(t, []string{"mined/swipe", "mined/tempo", "mined/lax"}, all[:3], "the gravest come first")
	for _, c := range []struct {
		reason, text string
		want         []string
	}{
		{"a path, in any case", "LAX", []string{"mined/lax"}},
		{"a field of a diff", "/bpm", []string{"mined/tempo"}},
		{"a reason in the history", "fractions", []string{"mined/swipe"}},
		{"a status", "loosened", []string{"mined/lax"}},
		{"every word must match", "v1.0 00002", []string{"mined/bank-00002.rsbank"}},
		{"it is no pattern", ".*", []string{}},
	} {
		b.search(c.text)
		assert.Equal(t, c.want, rows(b), c.reason)
		assert.Equal(t, fmt.Sprintf("%d of 6", len(c.want)), eval[string](b, `$("#count").textContent`))
		assert.Len(t, eval[[]any](b, `$$("#nothing")`), 1-len(c.want))
		b.press("Escape")
		assert.Equal(t, all, rows(b))
		b.press("Enter")
	}
}

func keyboard(t *testing.T, b *browser) {
	b.open(save(t, check(3, "swipe")), 1200, "light")
	b.press("Tab", "Tab", "Enter")
	assert.Equal(t, []string{"mined/tempo"}, rows(b), "a total shows only its own")
	b.press("Escape", "j", "j", "j", "j", "j", "k")
	assert.Equal(t, "mined/bank-00000.rsbank", focused(b))
	assert.NotEqual(t, "none", eval[string](b, `getComputedStyle(document.activeElement).outlineStyle`))
	assert.NotContains(t, eval[string](b, `document.body.innerText`), "examples/bank-00000")
	b.press("Enter")
	assert.Contains(t, eval[string](b, `document.body.innerText`), "examples/bank-00000.rsbank in release v1.0")
	b.search("jk/")
	assert.Equal(t, "jk/", eval[string](b, `$("#filter").value`), "in the filter, keys are letters")
}

// faint lists the texts that miss the contrast of 4.5 to 1 that WCAG asks for.
const faint = `{
	const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
	const light = (colour) => {
		pen.fillStyle = colour;
		pen.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const ground = (n) => {
		const style = getComputedStyle(n);
		return style.backgroundImage.match(/rgb\(.*?\)/)?.[0] ?? (style.backgroundColor === "rgba(0, 0, 0, 0)" ? ground(n.parentElement) : style.backgroundColor);
	};
	return $$("body *").filter((n) => [...n.childNodes].some((c) => c.nodeType === Node.TEXT_NODE && c.data.trim()))
		.filter((n) => Math.abs(Math.log(light(getComputedStyle(n).color) / light(ground(n)))) < Math.log(4.5)).map((n) => n.outerHTML);
}`

func contrast(t *testing.T, b *browser) {
	for name, file := range pages(t, "swipe") {
		for scheme, dark := range map[string]bool{"light": false, "dark": true} {
			b.open(file, 1200, scheme)
			b.shoot(name + "-" + scheme)
			assert.Equal(t, dark, eval[bool](b, `getComputedStyle(document.body).backgroundColor.match(/\d+/g).every((v) => v < 64)`), name)
			assert.Empty(t, eval[[]string](b, faint), "%s, %s", name, scheme)
		}
	}
}

func narrow(t *testing.T, b *browser) {
	for name, file := range pages(t, "swipe") {
		b.open(file, 360, "light")
		b.shoot(name + "-narrow")
	}
	for name, file := range pages(t, strings.Repeat("unbroken", 30)) {
		b.open(file, 320, "light")
		eval[any](b, `$$("details").forEach((n) => n.open = true)`)
		assert.Empty(t, eval[[]string](b, `$$("body *").filter((n) => !n.closest("table") && n.getBoundingClientRect().right > 320).map((n) => n.outerHTML)`), name)
		assert.Equal(t, 320, eval[int](b, `document.documentElement.scrollWidth`), "%s scrolls sideways", name)
	}
}

func heatMap(t *testing.T, b *browser) {
	b.open(save(t, matrix("swipe")), 1200, "light")
	assert.Equal(t, []string{"v1.0", "v2.0\nstarts reading 1", "v3.0\nstops reading 1\nreads 1 differently", "swipe\nunavailable"},
		eval[[]string](b, `[...$(".map").querySelectorAll(".decoder")].map((n) => n.innerText)`))
	assert.Equal(t, []string{
		"✕ refuses|✓ reads|≠ value 2|– no run", "✓ reads|✓ reads|✕ refuses|– no run", "✓ reads|✓ reads|✓ reads|– no run",
		"✓ 2 of 2\nits own|✓ 2 of 2\nupgrade|✕ 1 of 2\nupgrade|○ no run", "✕ 0 of 1\nrollback|✓ 1 of 1\nits own|▲ 1 of 1, 1 differently\nupgrade|○ no run",
	}, eval[[]string](b, `$$("tbody tr").map((row) => [...row.querySelectorAll(".cell")].map((n) => n.innerText.trim()).join("|"))`), "every cell reads without its colour")
	b.search("plain")
	eval[any](b, `$$(".map a")[1].focus()`)
	b.press("Enter")
	assert.Equal(t, "mined/swipe", focused(b), "a row leads to its fixtures, even those that the filter hid")
}

func hostileText(t *testing.T, b *browser) {
	const markup = `"'></script></style></title><script>pwned=1</script><img src=x.png onerror="pwned=1"><!--`
	const elements = `[...document.querySelectorAll("*:not(mark)")].map((n) => n.tagName + n.getAttributeNames()).join()`
	tame := pages(t, "tame")
	for name, file := range pages(t, markup+"\x1b\x00\u202e") {
		b.open(tame[name], 1200, "light")
		want := eval[string](b, elements)
		url := b.open(file, 1200, "light")
		b.search("<img")
		assert.Contains(t, rows(b), "mined/"+markup+`\x1b\x00\u202e`, name)
		b.press("Escape")
		assert.Equal(t, want, eval[string](b, elements), name)
		assert.False(t, eval[bool](b, `"pwned" in window`), name)
		assert.Equal(t, []string{url}, b.requests, "%s loads nothing else", name)
		assert.Empty(t, b.complaints, name)
	}
}

func tenThousand(t *testing.T, b *browser) {
	url := b.open(save(t, check(10_000-3, "swipe")), 1200, "light")
	assert.Contains(t, eval[string](b, `$("h1").textContent`), "3 of 10000")
	assert.Len(t, rows(b), 3+50)
	b.search("bank-09996")
	assert.Equal(t, []string{"mined/bank-09996.rsbank"}, rows(b), "the filter reaches rows that were not shown")
	b.press("Escape")
	eval[any](b, `$$(".more")[0].focus()`)
	b.press("Enter")
	assert.Len(t, rows(b), 3+250)
	assert.Equal(t, "mined/bank-00050.rsbank", focused(b))
	assert.Equal(t, []string{url}, b.requests)
}

func noScript(t *testing.T, b *browser) {
	b.call("Emulation.setScriptExecutionDisabled", params{"value": true}, nil)
	defer b.call("Emulation.setScriptExecutionDisabled", params{"value": false}, nil)
	b.open(save(t, check(60, "swipe")), 1200, "light")
	assert.Len(t, rows(b), 3+60)
}
