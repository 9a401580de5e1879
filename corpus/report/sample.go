package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report/internal/layout"
)

// Sample is what a listing says of one of today's samples, beside its path and its known gaps.
type Sample struct {
	// By names the reader whose implementation writes it, if today's build does not.
	By string `json:"by,omitempty"`
	// Recorded is the fixture that the newest recorded release wrote in its place.
	Recorded string                `json:"recorded,omitempty"`
	Accepted []manifest.Acceptance `json:"accepted,omitempty"`
	// Expected says which value it must have. Only a [Detail] has it.
	Expected string `json:"expected,omitempty"`
}

type jsonSample struct {
	Corpus string         `json:"corpus"`
	Path   string         `json:"path"`
	Gaps   []manifest.Gap `json:"gaps,omitempty"`
	*Sample
	Value  streamed `json:"value,omitzero"`
	Output []byte   `json:"output_base64,omitzero"`
}

func (d *Detail) jsonSample() jsonSample {
	snapshot := d.json()
	return jsonSample{d.Corpus, d.Path, d.Gaps, d.Sample, snapshot.Value, snapshot.Output}
}

// state is the cell of a listing that says what is expected of the sample.
func (s *Sample) state() string {
	switch n := len(s.Accepted); {
	case n == 0:
		return ""
	case s.Accepted[n-1].Gone:
		return "gone"
	}
	return "accepted value"
}

// facts returns what show says of the sample before its gaps.
func (s *Sample) facts() []layout.Part {
	return layout.Parts(
		"provenance", "written by "+cmp.Or(s.By, "today's build")+" in each check, and not frozen", "recorded as", s.Recorded,
		"expected", "readable, with "+cmp.Or(s.Expected, "any value"),
	)
}

// history returns the accepted changes, newest first.
func (s *Sample) history() (parts []layout.Part) {
	for _, a := range slices.Backward(s.Accepted) {
		what := fmt.Sprintf("value %.12s", a.ValueSHA256)
		if a.Gone {
			what = "no longer written"
		}
		why := layout.Join(layout.Parts("because", a.Reason, "migration", a.Migration))
		parts = append(parts, layout.Part{Label: "accepted", Text: what + "\n" + why})
	}
	return parts
}
