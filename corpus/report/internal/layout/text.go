package layout

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/icecore-dev/icecore/internal/plain"
)

// Unless the style is verbose, a section shows some items in full, and names some more.
const (
	textItems, textMildItems = 5, 3
	textNames                = 10
	textGroups               = 10 // for each kind of difference
)

// Text writes for a terminal. Its methods escape what they are given, and Flush returns
// the first error.
type Text struct {
	*bufio.Writer
	Style
}

// NewText returns a buffered writer of text.
func NewText(w io.Writer, style Style) Text { return Text{bufio.NewWriter(w), style} }

// Line makes s safe in a terminal and in a CI log, where a line that starts with
// "::" or contains "##[" is a command to the runner.
func Line(s string) string {
	s = strings.ReplaceAll(plain.Line(strings.ReplaceAll(s, "\t", "    ")), "##[", `##\[`)
	if strings.HasPrefix(strings.TrimSpace(s), "::") {
		return `\` + strings.TrimSpace(s)
	}
	return s
}

// Paint returns text in the colour of a tone, or bold for any other.
func (t Text) Paint(tone Tone, text string) string {
	return t.sgr(cmp.Or(map[Tone]string{Serious: "1;31", Mild: "1;33", Good: "1;32"}[tone], "1"), text)
}

// Bold returns text in bold.
func (t Text) Bold(text string) string { return t.sgr("1", text) }

// Dim returns text in a faint colour.
func (t Text) Dim(text string) string { return t.sgr("2", text) }

func (t Text) sgr(parameters, text string) string {
	if !t.Color {
		return Line(text)
	}
	return "\x1b[" + parameters + "m" + Line(text) + "\x1b[0m"
}

// WriteText writes the sheet for a terminal, without its errors.
func (s *Sheet) WriteText(w io.Writer, style Style) error {
	t := NewText(w, style)
	for _, table := range s.Tables {
		t.table(table)
	}
	listed := slices.DeleteFunc(slices.Clone(s.Sections), func(s Section) bool { return s.Unlisted })
	for _, section := range listed {
		t.section(section)
	}
	t.Notices(s)
	if s.Badge != "" {
		fmt.Fprint(t, t.Paint(s.Tone, s.Badge), " ")
	}
	fmt.Fprintln(t, Line(s.Summary))
	// The top of a long report scrolls out of sight, so its end points back there.
	if len(listed) > 1 && listed[0].Fails && listed[1].Fails {
		fmt.Fprintf(t, "Start with %s (%s), at the top.\n", t.Bold(listed[0].Items[0].Place()), listed[0].Name)
	}
	return t.Flush()
}

// Notices writes the warnings and the conclusions of a sheet.
func (t Text) Notices(s *Sheet) {
	for _, n := range s.Warnings {
		t.Lines(t.Paint(Mild, "warning:")+" ", "       | ", n.String())
	}
	for _, n := range s.Conclusions {
		t.Lines("", "", n.String())
	}
}

// Lines writes each line of a text after a prefix, which is not escaped.
func (t Text) Lines(first, others, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		t.line(first, line)
		first = others
	}
}

func (t Text) line(prefix, text string) {
	for _, part := range []string{prefix, Line(text), "\n"} {
		_, _ = t.WriteString(part) // Flush reports a failure.
	}
}

// Parts writes labelled parts, with labels padded to a width.
func (t Text) Parts(indent string, width int, parts []Part) {
	for _, p := range parts {
		first, others := t.margins(indent, width, p.Label)
		t.Lines(first, others, p.Text)
	}
}

// LongPart is [Text.Parts] for one text that may be too large to copy. It omits a blank one.
func (t Text) LongPart(indent string, width int, label string, text []byte) {
	if text = bytes.TrimSuffix(text, []byte("\n")); len(text) == 0 {
		return
	}
	first, others := t.margins(indent, width, label)
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		t.line(first, string(line))
		first = others
	}
}

// margins returns what comes before the first line of a part, and before the others.
func (t Text) margins(indent string, width int, label string) (first, others string) {
	return indent + t.Dim(pad(label+":", width)) + " ", indent + strings.Repeat(" ", width-1) + t.Dim("|") + " "
}

// LabelWidth fits the usual labels.
const LabelWidth = len("expected:")

func (t Text) section(s Section) {
	fmt.Fprintf(t, "%s: %s\n", t.Paint(s.Tone, fmt.Sprintf("%s (%d)", s.Name, len(s.Items))), Line(s.Meaning))
	t.Parts("  ", LabelWidth, s.Facts)
	full, shared := len(s.Items), s.sharedAdvice()
	if !t.Verbose && full > textItems {
		full = textItems
		if s.Tone != Serious {
			full = textMildItems
		}
	}
	for _, it := range s.Items[:full] {
		if !t.Verbose {
			it.Facts = abridge(it.Facts, textGroups)
		}
		fmt.Fprintf(t, "  %s\n", t.Bold(it.Place()))
		t.Parts("    ", LabelWidth, slices.Concat(it.Facts, without(it.Advice, shared)))
	}
	rest := s.Items[full:]
	for _, it := range rest[:min(textNames, len(rest))] {
		fmt.Fprintf(t, "  %s\n", Line(it.Place()))
	}
	if len(rest) > textNames {
		fmt.Fprintf(t, "  … and %d more\n", len(rest)-textNames)
	}
	t.Parts("  ", LabelWidth, Hidden(rest))
	if len(rest) > 0 {
		fmt.Fprintf(t, "  %s\n", t.Dim("(--verbose shows each one in full)"))
	}
	if len(s.Items) == 1 {
		t.Parts("    ", LabelWidth, shared)
	} else {
		t.Parts("  ", LabelWidth, shared)
	}
	fmt.Fprintln(t)
}

func (t Text) table(table Table) {
	fmt.Fprintln(t, t.Bold(table.Title))
	if table.asList(t.Style) {
		t.list(table.List)
	} else {
		t.grid(table)
	}
	if table.Key != "" {
		t.Lines("  ", "  ", wrap(table.Key, t.width()-2))
	}
	fmt.Fprintln(t)
}

func (t Text) list(items []Item) {
	for _, it := range items {
		fmt.Fprintf(t, "  %s\n", t.Bold(it.Path))
		for _, p := range it.Facts {
			t.Parts("    ", LabelWidth+1, Parts(p.Label, wrap(Line(p.Text), t.width()-LabelWidth-6)))
		}
	}
}

// grid aligns the columns itself, because a tabwriter would count the bytes of colours.
func (t Text) grid(table Table) {
	widths, total := table.widths()
	indent := total - widths[len(widths)-1]
	for i, row := range table.Rows {
		for j, cell := range row {
			text, paint := pad(Line(cell.plain()), widths[j]), Line
			if i == 0 {
				paint = t.Dim
			} else if cell.Tone.Notable() {
				paint = func(text string) string { return t.Paint(cell.Tone, text) }
			}
			if j == len(row)-1 {
				text = wrap(strings.TrimRight(text, " "), max(20, t.width()-indent))
			}
			lead := "  "
			for line := range strings.SplitSeq(text, "\n") {
				fmt.Fprint(t, lead, paint(line))
				lead = "\n" + strings.Repeat(" ", indent)
			}
		}
		fmt.Fprintln(t)
	}
}

// pad appends spaces until the text fills a number of a terminal's columns.
func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-uniseg.StringWidth(text)))
}

// wrap breaks a line after semicolons if it has any, and otherwise at spaces.
func wrap(text string, width int) string {
	words, column := strings.SplitAfter(text, "; "), 0
	if len(words) == 1 {
		words = strings.SplitAfter(text, " ")
	}
	for i, word := range words {
		if column > 0 && column+uniseg.StringWidth(strings.TrimSpace(word)) > width {
			words[i-1], column = strings.TrimSuffix(words[i-1], " ")+"\n", 0
		}
		column += uniseg.StringWidth(word)
	}
	return strings.Join(words, "")
}
