package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// table is a matrix's table before it is spelled as text or as Markdown.
type table struct {
	title, key string
	rows       [][]tableCell
}

type tableCell struct {
	text string
	tone tone
}

func textCells(texts ...string) (cells []tableCell) {
	for _, text := range texts {
		cells = append(cells, tableCell{text: text})
	}
	return cells
}

func (c tableCell) stressed() bool { return c.tone == grave || c.tone == mild }

func (g *grid) tables() []table {
	var names []string
	changes := table{title: "What each decoder changes", rows: [][]tableCell{textCells("Decoder", "After", "Changes")}}
	for _, h := range g.Heads {
		if names = append(names, h.Name); h.After != "" {
			changes.rows = append(changes.rows, textCells(h.Name, h.After, h.story()))
		}
	}
	groups := table{
		title: "Fixtures that behave alike", key: `Capitals depart from the verdict. "value 2" is readable, with a second value.`,
		rows: [][]tableCell{textCells(slices.Concat([]string{"Group", "Fixtures", "Verdict"}, names, []string{"Such as"})...)},
	}
	for _, group := range g.Groups {
		row := textCells(fmt.Sprint(group.Number), fmt.Sprint(group.Count), string(group.Verdict))
		for _, c := range group.Cells {
			if row = append(row, tableCell{c.Word(), c.Tone()}); c.Departs {
				row[len(row)-1].text = strings.ToUpper(c.Word())
			}
		}
		groups.rows = append(groups.rows, append(row, tableCell{text: group.Example}))
	}
	directions := table{
		title: "Who reads whose files", key: "← is a rollback: the reader is older than the files. ! marks a loss.",
		rows: [][]tableCell{textCells(append([]string{"Files of"}, names...)...)},
	}
	for _, cells := range g.Directions {
		row := textCells(cells[0].Writer)
		for _, d := range cells {
			cell := tableCell{d.Word(), d.Tone()}
			if d.Way == "rollback" && !d.Unavailable {
				cell.text = "← " + cell.text
			}
			if cell.stressed() {
				cell.text += " !"
			}
			row = append(row, cell)
		}
		directions.rows = append(directions.rows, row)
	}
	return slices.DeleteFunc([]table{groups, changes, directions}, func(t table) bool { return len(t.rows) == 1 })
}

func (m *Matrix) writeText(w io.Writer, style Style) error {
	t, s := textWriter{bufio.NewWriter(w), style}, m.byGroup()
	for _, tab := range s.Grid.tables() {
		t.table(tab)
	}
	for _, sec := range s.Sections {
		if style.Verbose && sec.Notable() {
			t.section(sec)
		}
	}
	t.warnings(s.Warnings)
	fmt.Fprintf(t, "matrix: %s\n", strings.ToLower(s.Headline))
	return t.Flush()
}

// table aligns by hand, since a tabwriter would count the colours' bytes.
func (t textWriter) table(tab table) {
	widths := make([]int, len(tab.rows[0]))
	for _, row := range tab.rows {
		for j, cell := range row {
			widths[j] = max(widths[j], utf8.RuneCountInString(line(cell.text)))
		}
	}
	fmt.Fprintln(t, t.paint(bold, tab.title))
	for i, row := range tab.rows {
		for j, cell := range row {
			text := line(cell.text)
			if j < len(row)-1 {
				text = fmt.Sprintf("%-*s", widths[j], text)
			}
			if i == 0 {
				text = t.paint(dim, text)
			} else if cell.stressed() {
				text = t.paint(cell.tone.colour(), text)
			}
			fmt.Fprint(t, "  ", text)
		}
		fmt.Fprintln(t)
	}
	if tab.key != "" {
		fmt.Fprintln(t, " ", t.paint(dim, tab.key))
	}
	fmt.Fprintln(t)
}

// section writes items as the text of check does.
func (t textWriter) section(s section) {
	fmt.Fprintf(t, "%s: %s\n", t.paint(s.Tone.colour(), fmt.Sprintf("%s (%d)", s.Name, len(s.Items))), line(s.Meaning))
	shown := len(s.Items)
	if !t.Verbose {
		shown = min(shown, named)
	}
	for _, it := range s.Items[:shown] {
		fmt.Fprintf(t, "  %s\n", t.paint(bold, line(it.Place())))
		parts := it.parts()
		for i := range parts {
			parts[i].label = line(parts[i].label)
		}
		t.parts("    ", parts)
	}
	if shown < len(s.Items) {
		fmt.Fprintf(t, "  … and %d more %s\n", len(s.Items)-shown, t.paint(dim, "(--verbose spells out each one)"))
	}
	fmt.Fprintln(t)
}

func (t textWriter) warnings(all []Notice) {
	for _, n := range all {
		fmt.Fprintf(t, "%s %s\n", t.paint(yellow, "warning:"), strings.ReplaceAll(PlainLines(n.text()), "\n", "\n       | "))
	}
}

func (t tone) colour() string {
	switch t {
	case grave:
		return red
	case mild:
		return yellow
	case good:
		return green
	}
	return bold
}

func (m *Matrix) writeMarkdown(w io.Writer, style Style) error {
	out, s := markdownWriter{bufio.NewWriter(w), style}, m.byGroup()
	fmt.Fprintf(out, "## icecore matrix\n\n%s.\n", s.Headline)
	out.notices(s)
	for _, tab := range s.Grid.tables() {
		fmt.Fprintf(out, "\n### %s\n", tab.title)
		for i, row := range tab.rows {
			cells := make([]string, len(row))
			for j, cell := range row {
				if cells[j] = prose(cell.text); cell.stressed() {
					cells[j] = "**" + cells[j] + "**"
				}
			}
			if i == 0 {
				out.table(cells...)
			} else {
				out.row(cells...)
			}
		}
		if tab.key != "" {
			fmt.Fprintf(out, "\n%s\n", tab.key)
		}
	}
	for _, sec := range s.Sections {
		if style.Verbose && sec.Notable() {
			sec.Name += ": " + sec.Meaning
			out.section(sec)
		}
	}
	return out.Flush()
}
