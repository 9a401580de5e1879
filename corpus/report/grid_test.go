package report

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/decoder"
)

var (
	reads   = Cell{Outcome: decoder.Readable, Status: OK}
	refuses = Cell{Outcome: decoder.Refused, Status: Broke}
	crashes = Cell{Outcome: "crashed", Status: Crashed}
	unbuilt = Cell{Outcome: unavailable}
)

func readsAs(digest string) Cell {
	return Cell{Outcome: decoder.Readable, Status: ValueChanged, ValueSHA256: digest}
}

// oneRow returns the matrix of one fixture of release v2, with the columns v1, v2 and so on.
func oneRow(verdict decoder.Outcome, cells ...Cell) *Matrix {
	e := &manifest.Entry{Provenance: manifest.Provenance{Release: "v2"}, Verdict: manifest.Verdict{Outcome: verdict}}
	m := &Matrix{Fixtures: []MatrixFixture{{"a", e}}}
	for i, cell := range cells {
		column := Column{Name: fmt.Sprint("v", i+1), Cells: []Cell{cell}}
		if cell.Outcome == unavailable {
			column.Error, column.Cells = "it does not build", nil
		}
		m.Columns, m.Releases = append(m.Columns, column), append(m.Releases, column.Name)
	}
	return m
}

func TestStory(t *testing.T) {
	reworded := Cell{Outcome: decoder.Refused, Status: RefusalChanged, Code: "other"}
	for _, c := range []struct {
		reason string
		m      *Matrix
		want   string
	}{
		{"two values that both depart from the verdict still differ", oneRow(decoder.Readable, readsAs("a"), readsAs("b"), readsAs("b")), "v2 reads it differently"},
		{"a column that did not run changes nothing", oneRow(decoder.Readable, reads, unbuilt, refuses), "v3 stops reading it"},
		{"a crash is no refusal", oneRow(decoder.Readable, refuses, crashes, refuses), "v2 starts to fail on it; v3 no longer fails on it"},
		{"another wording is no change", oneRow(decoder.Refused, reworded, Cell{Outcome: decoder.Refused, Status: OK}), "every decoder refuses it"},
		{"agreement can still be wrong", oneRow(decoder.Readable, refuses, refuses), "the decoders agree with each other, and not with the verdict"},
		{"nothing is said of no run", oneRow(decoder.Readable, unbuilt), "no decoder ran"},
	} {
		assert.Equal(t, c.want, c.m.grid().Groups[0].Story, c.reason)
	}
}

func TestDirections(t *testing.T) {
	refusedToday, loosened := Cell{Outcome: decoder.Refused, Status: OK}, Cell{Outcome: decoder.Readable, Status: Loosened}
	for _, c := range []struct {
		reason string
		m      *Matrix
		want   []string
	}{
		{"the writer's own value is the measure", oneRow(decoder.Readable, readsAs("a"), readsAs("a"), reads), []string{"rollback 1 of 1", "same 1 of 1", "upgrade 1 of 1, 1 differently"}},
		{"without the writer it is the verdict's", oneRow(decoder.Readable, readsAs("a"), unbuilt), []string{"rollback 1 of 1, 1 differently", "same no run"}},
		{"a file that broke before it was frozen counts", oneRow(decoder.Refused, refusedToday, loosened, refusedToday), []string{"rollback 0 of 1", "same 1 of 1", "upgrade 0 of 1"}},
		{"one that was never valid does not", oneRow(decoder.Refused, refusedToday, refusedToday), nil},
	} {
		var got []string
		for _, row := range c.m.directions() {
			for _, d := range row {
				got = append(got, d.Way+" "+d.Word())
			}
		}
		assert.Equal(t, c.want, got, c.reason)
	}
}
