package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
	"github.com/icecore-dev/icecore/verifier/internal/history"
)

const notLanded = "it has not landed, so it can still be undone"

// bytesOf is the property of a fixture's pin.
func bytesOf(fixture string) frozen {
	return frozen{
		subject: fixture, status: report.Rewritten, name: "bytes",
		value:     func(s history.Sighting) string { return finding.Bytes(s.Entry) },
		sightings: func(p *history.Past) []history.Sighting { return p.Fixtures[fixture] },
	}
}

func (j *judge) removed(fixture string) {
	sightings := j.past.Fixtures[fixture]
	last := sightings[len(sightings)-1]
	f := finding.Finding{
		Subject: fixture, OnFixture: true, Status: report.Removed, ID: "bytes " + finding.Bytes(last.Entry), Against: []*manifest.Settings{last.Settings},
		Owed:  "the fixture and its entry" + at(last.State),
		Got:   "no entry",
		Cause: "it was deleted or renamed; a fixture keeps its path for good, and leaves only by `icecore retire`, which keeps its entry",
		Next:  j.restore(last, fixture, ownBytes|ownEntry|ownSnapshot),
	}
	if j.past.Landed[fixture] != nil {
		f.Firm = notLanded
	}
	j.add(f)
}

func (j *judge) fixture(fixture string, e *manifest.Entry) {
	bytes, landed := finding.Bytes(e), j.past.Landed[fixture]
	j.breach(bytesOf(fixture), bytes, func(f *finding.Finding, was history.Sighting) {
		f.OnFixture, f.Owed, f.Got = true, pinText(was.Entry)+at(was.State), pinText(e)
		f.Cause = "the fixture was replaced and its entry edited to match; new bytes belong under a new path"
		f.Next = j.restore(was, fixture, ownBytes|ownEntry|ownSnapshot)
		if landed != nil && finding.Bytes(landed) != bytes {
			f.Firm = notLanded
		}
	})

	// What was said of other bytes says nothing of these.
	same := func(p *history.Past) []history.Sighting {
		return slices.DeleteFunc(slices.Clone(p.Fixtures[fixture]), func(s history.Sighting) bool { return s.Entry.SHA256 != e.SHA256 })
	}
	restoreEntry := func(f *finding.Finding, was history.Sighting) {
		f.OnFixture, f.Owed, f.Next = true, f.Owed+at(was.State), j.restore(was, fixture, ownEntry)
	}
	claim := func(s history.Sighting) string { return finding.Claim(s.Entry) }
	j.breach(frozen{fixture, report.Rewritten, "provenance", claim, same}, finding.Claim(e), func(f *finding.Finding, was history.Sighting) {
		f.Owed, f.Got, f.Cause = claimText(was.Entry), claimText(e), "the provenance was edited; only note and covers may be"
		if was.Entry.Kind() != e.Kind() {
			f.Firm = "a fixture never changes its kind"
		}
		restoreEntry(f, was)
	})
	retired := func(s history.Sighting) string {
		if s.Merged && e.Retired != "" { // Two branches may both retire it, each in its own words.
			return ""
		}
		return markOf(s.Entry.Retired)
	}
	j.breach(frozen{fixture, report.Rewritten, "retired", retired, same}, cmp.Or(markOf(e.Retired), "none"), func(f *finding.Finding, was history.Sighting) {
		f.Owed, f.Got, f.Cause = fmt.Sprintf("retired = %q", was.Entry.Retired), fmt.Sprintf("retired = %q", e.Retired), "a fixture is retired for good, with the reason that was given"
		restoreEntry(f, was)
	})
	class := func(s history.Sighting) string {
		if area, _ := s.Settings.AreaOf(fixture); !s.Settings.Areas[area].Permanent {
			return ""
		}
		return classMark(s.Entry.Verdict)
	}
	j.breach(frozen{fixture, report.UnexplainedVerdict, "permanent verdict", class, same}, classMark(e.Verdict), func(f *finding.Finding, was history.Sighting) {
		f.Owed, f.Got, f.Cause = was.Entry.String(), e.String(), "in a permanent area, outcome, code and site never change; mend the decoder"
		if landed != nil && !landed.SameClass(e.Verdict) {
			f.Firm = notLanded
		}
		restoreEntry(f, was)
	})
	for _, was := range slices.Backward(same(j.past)) {
		j.verdicts(fixture, e, was)
		if twin := was.Entry.SameValueAs; twin != "" && twin != e.SameValueAs && e.Retired == "" {
			f := finding.Finding{
				Subject: fixture, Status: report.RulesChanged, ID: "lacks same_value_as " + twin, Against: []*manifest.Settings{was.Settings},
				Owed: fmt.Sprintf("same_value_as = %q", twin), Got: fmt.Sprintf("same_value_as = %q", e.SameValueAs),
				Cause: "the two values are no longer compared",
			}
			restoreEntry(&f, was)
			j.add(f)
		}
	}
}

func markOf(text string) string {
	if text == "" {
		return ""
	}
	return finding.Mark(text)
}

func pinText(e *manifest.Entry) string {
	if !e.Folder {
		return "sha256 " + e.SHA256
	}
	return fmt.Sprintf("a folder with sha256 %s and the empty folders %q", e.SHA256, e.EmptyFolders)
}

// claimText spells the provenance as the entry does, on one line.
func claimText(e *manifest.Entry) string {
	text := strings.TrimSpace(string((&manifest.Entry{Provenance: e.Provenance}).Marshal()))
	return strings.ReplaceAll(text, "\n", ", ")
}
