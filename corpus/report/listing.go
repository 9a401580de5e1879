package report

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report/internal/layout"
	"github.com/icecore-dev/icecore/corpus/value"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/result"
)

// Row is one fixture of a listing.
type Row struct {
	Corpus    string        `json:"corpus"`
	Path      string        `json:"path"`
	Area      string        `json:"area"`
	Kind      manifest.Kind `json:"kind"`
	Permanent bool          `json:"permanent,omitzero"`
	manifest.Entry
	// Witnesses are the features and the refusal that the fixture has, and
	// SoleWitnessOf those of them that no other fixture has.
	Witnesses     []string `json:"witnesses,omitempty"`
	SoleWitnessOf []string `json:"sole_witness_of,omitempty"`
	// Gaps are the fixture's known gaps, for every reader and platform.
	Gaps []manifest.Gap `json:"gaps,omitempty"`
	// Sample is set for one of today's samples, which has no area and no entry.
	Sample *Sample `json:"-"`
}

// listedFeatures is how many features a row of the table names, unless it is verbose.
const listedFeatures = 3

// Listing is the fixtures and samples of some corpora.
type Listing []Row

func onlyTextAndJSON(format Format) error {
	return fault.Invalid.Errorf("this command writes text and json, not %q", format)
}

// Write writes the listing as a table or as JSON. A verbose table names all the
// features of each fixture. The default names those that no other fixture has.
func (l Listing) Write(w io.Writer, format Format, style Style) error {
	fixtures := slices.DeleteFunc(slices.Clone(l), func(r Row) bool { return r.Sample != nil })
	if format == JSON {
		var outputs []jsonSample
		for _, r := range l {
			if r.Sample != nil {
				outputs = append(outputs, (&Detail{Row: r}).jsonSample())
			}
		}
		return encodeJSON(w, struct {
			Schema   int          `json:"schema"`
			Fixtures []Row        `json:"fixtures"`
			Writers  []jsonSample `json:"writers,omitempty"`
		}{schema, fixtures, outputs})
	} else if format != Text {
		return onlyTextAndJSON(format)
	}
	t := layout.NewText(w, style)
	table := tabwriter.NewWriter(t, 0, 0, 2, ' ', 0)
	headings := []string{"FIXTURE", "KIND", "RELEASE", "EXPECTED", "KNOWN GAPS", "ONLY FIXTURE WITH"}
	if style.Verbose {
		headings[5] = "FEATURES"
	}
	hasGaps := slices.ContainsFunc(l, func(r Row) bool { return len(r.Gaps) > 0 })
	row := func(cells ...string) {
		for i := range cells {
			cells[i] = layout.Line(cmp.Or(cells[i], "-"))
		}
		if !hasGaps {
			cells = slices.Concat(cells[:4], cells[5:])
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	for i, r := range l {
		if i == 0 || r.Corpus != l[i-1].Corpus {
			fmt.Fprintf(table, "%s%s\n", strings.Repeat("\n", min(i, 1)), t.Bold("corpus "+r.Corpus))
			row(headings...)
		}
		row(r.cells(style.Verbose)...)
	}
	fmt.Fprintf(table, "\n%s\n", plain.Count(len(fixtures), "fixture"))
	return cmp.Or(table.Flush(), t.Flush())
}

func (r *Row) cells(verbose bool) []string {
	expected, features := string(r.Outcome), strings.Join(r.SoleWitnessOf, ", ")
	if r.Retired != "" {
		expected = string(result.Retired)
	}
	if n := len(r.SoleWitnessOf); verbose {
		features = strings.Join(r.Witnesses, ", ")
	} else if n > listedFeatures {
		features = fmt.Sprintf("%s and %d more", strings.Join(r.SoleWitnessOf[:listedFeatures], ", "), n-listedFeatures)
	}
	var gaps []string
	for _, gap := range r.Gaps {
		if verbose {
			gaps = append(gaps, gapReader(gap)+" ("+gap.Reason+")")
		} else {
			gaps = append(gaps, gapReader(gap))
		}
	}
	if r.Sample != nil {
		return []string{r.Path, "sample", "", r.Sample.state(), strings.Join(gaps, ", "), ""}
	}
	return []string{r.Path, string(r.Kind), r.Release, expected, strings.Join(gaps, ", "), features}
}

// Detail is one fixture in full.
type Detail struct {
	Row
	// Commit is what the fixture's release is pinned to.
	Commit string `json:"commit,omitempty"`
	// Releases are all those that the fixture stands for, if there is more than one.
	Releases []string `json:"releases,omitempty"`
	// Snapshot is the expected value, if the corpus keeps it.
	Snapshot *value.Value `json:"-"`
}

type jsonDetail struct {
	*Detail
	Value  streamed `json:"value,omitzero"`
	Output []byte   `json:"output_base64,omitzero"`
}

func (d *Detail) json() jsonDetail {
	if d.Snapshot == nil {
		return jsonDetail{Detail: d}
	} else if d.Snapshot.JSON {
		return jsonDetail{Detail: d, Value: d.Snapshot.Text()}
	}
	return jsonDetail{Detail: d, Output: d.Snapshot.Text()}
}

// Write writes the fixture as text or as JSON.
func (d *Detail) Write(w io.Writer, format Format, style Style) error {
	if format == JSON && d.Sample != nil {
		return encodeJSON(w, struct {
			Schema int `json:"schema"`
			jsonSample
		}{schema, d.jsonSample()})
	} else if format == JSON {
		return encodeJSON(w, struct {
			Schema int `json:"schema"`
			jsonDetail
		}{schema, d.json()})
	} else if format != Text {
		return onlyTextAndJSON(format)
	}
	area := fmt.Sprintf("%s (%s)", d.Area, d.Kind)
	if d.Permanent {
		area += ", permanent"
	}
	parts := layout.Parts(
		"retired", d.Retired, "area", area, "sha256", d.SHA256, "empty folders", strings.Join(d.EmptyFolders, ", "),
		"modes", strings.Join(d.Modes, ", "),
		"provenance", provenance(&d.Entry), "commit", d.Commit, "releases", strings.Join(d.Releases, ", "), "note", d.Note, "covers", strings.Join(d.Covers, ", "),
		"expected", d.String(), "value digest", d.ValueSHA256, "same value as", d.SameValueAs, "facts", facts(d.Facts),
	)
	changes := history(&d.Entry)
	if d.Sample != nil {
		parts, changes = d.Sample.facts(), d.Sample.history()
	}
	for _, gap := range d.Gaps {
		parts = append(parts, layout.Parts("known gap", strings.TrimSpace(describeGap(gap)+"\n"+gap.Actual))...)
	}
	t := layout.NewText(w, style)
	fmt.Fprintln(t, t.Bold(path.Join(d.Corpus, d.Path)))
	const width = len("empty folders:")
	t.Parts("  ", width, slices.Concat(parts, changes))
	if d.Snapshot != nil {
		t.LongPart("  ", width, "value", d.Snapshot.Snapshot())
	}
	return t.Flush()
}
