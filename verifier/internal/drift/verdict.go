package drift

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
	"github.com/icecore-dev/icecore/verifier/internal/history"
)

// chain returns every verdict that an entry has had, today's last.
func chain(e *manifest.Entry) []manifest.Verdict {
	var all []manifest.Verdict
	for _, c := range e.Changes {
		all = append(all, c.Was)
	}
	return append(all, e.Verdict)
}

// verdicts demands that an entry's record has only grown since a sighting. A merge
// may weave two records together, so each earlier verdict must be there in order,
// but not at the same place. It may also find one change made twice, so a merged
// branch is owed its verdicts, and neither their order nor its wording.
func (j *judge) verdicts(fixture string, e *manifest.Entry, was history.Sighting) {
	lost := func(id, owed, got, cause string) {
		j.add(finding.Finding{
			Subject: fixture, OnFixture: true, Status: report.UnexplainedVerdict, ID: id, Against: []*manifest.Settings{was.Settings},
			Owed: owed + at(was.State), Got: got, Cause: cause,
			Next: j.restore(was, fixture, ownEntry|ownSnapshot) + "\nthen, if the decoder is right: " + j.accept(fixture),
		})
	}
	rest := chain(e)
	for _, v := range chain(was.Entry) {
		if i := slices.IndexFunc(rest, v.Equal); i < 0 {
			lost("lost verdict "+verdictMark(v), verdictText(v), verdictText(e.Verdict)+", and no [[change]] that leads there from it",
				"the entry was edited by hand or reverted, or a merge dropped one side's change")
		} else if !was.Merged {
			rest = rest[i+1:]
		}
	}
	for _, c := range was.Entry.Changes {
		kept := func(now manifest.Change) bool { return now.Reason == c.Reason }
		if !was.Merged && strings.TrimSpace(c.Reason) != "" && !slices.ContainsFunc(e.Changes, kept) {
			lost("lost reason "+finding.Mark(c.Reason), fmt.Sprintf("a [[change]] with the reason %q", c.Reason), "none with that reason",
				"changes are append-only")
		}
	}
}

// record checks what an entry's changes must say, whatever history held.
func (j *judge) record(fixture string, e *manifest.Entry) {
	f := finding.Finding{Subject: fixture, OnFixture: true, Status: report.UnexplainedVerdict}
	entry := path.Join(j.Dir, manifest.EntryFile(fixture))
	for i, c := range e.Changes {
		if strings.TrimSpace(c.Reason) == "" {
			f.ID, f.Firm = "no reason "+strconv.Itoa(i+1), "the reason belongs in the entry"
			f.Owed, f.Got = "a reason for each [[change]]", fmt.Sprintf("none for change %d, from %s", i+1, verdictText(c.Was))
			f.Cause, f.Next = "the change was written by hand", "give the reason in "+entry
			j.add(f)
		}
	}
	wasReadable := slices.ContainsFunc(e.Changes, func(c manifest.Change) bool { return c.Was.Outcome == decoder.Readable })
	if wasReadable && e.Outcome == decoder.Refused && strings.TrimSpace(e.Hint) == "" && !e.Silent &&
		e.Retired == "" && j.Settings.Decoder.Messages != manifest.MessagesIgnore {
		f.ID, f.Firm = "no hint "+verdictMark(e.Verdict), ""
		f.Owed, f.Got = "a hint, because the fixture was once readable", verdictText(e.Verdict)+", with no hint"
		f.Cause, f.Next = "a break must tell the owners of such files what to do", j.accept(fixture)+" --hint '<part of the message>'"
		j.add(f)
	}
}

func (j *judge) accept(fixture string) string {
	return report.Command("icecore", "accept", "--corpus", j.Dir, fixture) + " --reason '<why>'"
}

func classMark(v manifest.Verdict) string { return finding.Mark(string(v.Outcome), v.Code, v.Site) }

func verdictMark(v manifest.Verdict) string {
	var facts []string
	for _, name := range slices.Sorted(maps.Keys(v.Facts)) {
		facts = append(facts, name, v.Facts[name])
	}
	return finding.Mark(classMark(v), v.ValueSHA256, v.Hint, strconv.FormatBool(v.HintChosen), strconv.FormatBool(v.Silent), finding.List(facts))
}

// verdictText spells out all that tells one verdict from another.
func verdictText(v manifest.Verdict) string {
	parts := []string{v.String()}
	if v.ValueSHA256 != "" {
		parts = append(parts, "value "+v.ValueSHA256[:12])
	}
	if v.HintChosen {
		parts = append(parts, "hint_chosen")
	}
	if v.Silent {
		parts = append(parts, "silent")
	}
	for _, name := range slices.Sorted(maps.Keys(v.Facts)) {
		parts = append(parts, fmt.Sprintf("%s = %q", name, v.Facts[name]))
	}
	return strings.Join(parts, ", ")
}
