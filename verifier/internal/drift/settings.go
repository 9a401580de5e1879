package drift

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
	"github.com/icecore-dev/icecore/verifier/internal/history"
)

func (j *judge) settings() {
	now := j.Settings
	j.frozenSetting("id", "id", "history follows a corpus by its id", "", func(s *manifest.Settings) string { return s.ID })
	for _, name := range slices.Sorted(maps.Keys(now.Areas)) {
		j.frozenSetting("areas."+name+".kind", "kind", "an area's kind says how its fixtures are proved", "a kind never changes",
			func(s *manifest.Settings) string { return string(areaLike(s, name).Kind) })
	}
	pins := map[string]bool{}
	for _, e := range j.Entries {
		pins[e.Release] = pins[e.Release] || e.Retired == ""
	}
	for name, r := range now.Releases {
		pins[name] = pins[name] || pinOf(r) != ""
	}
	for _, name := range slices.Sorted(maps.Keys(pins)) {
		if pins[name] && name != "" {
			j.frozenSetting(name, "pin", "a release keeps the pin that it got when it was first cited", "",
				func(s *manifest.Settings) string { return pinOf(s.Releases[name]) })
		}
	}
	for _, was := range slices.Backward(j.past.States) {
		for _, w := range weakenings(was.Settings, now, j.TagBefore) {
			j.add(finding.Finding{
				Subject: w.key, Status: report.RulesChanged, ID: w.now, Firm: w.firm, Against: []*manifest.Settings{was.Settings},
				Owed: w.key + " " + w.was + at(was), Got: w.key + " " + w.now, Cause: w.effect, Next: j.undo(),
			})
		}
	}
}

func (j *judge) undo() string { return "undo the change in " + path.Join(j.Dir, manifest.SettingsFile) }

func (j *judge) frozenSetting(subject, name, cause, firm string, value func(*manifest.Settings) string) {
	states := func(p *history.Past) []history.Sighting {
		all := make([]history.Sighting, len(p.States))
		for i, s := range p.States {
			all[i].State = s
		}
		return all
	}
	now := cmp.Or(value(j.Settings), "none")
	p := frozen{subject, report.RulesChanged, name, func(s history.Sighting) string { return value(s.Settings) }, states}
	j.breach(p, now, func(f *finding.Finding, was history.Sighting) {
		f.Owed, f.Got = fmt.Sprintf("the %s %s%s", name, value(was.Settings), at(was.State)), fmt.Sprintf("the %s %s", name, now)
		f.Cause, f.Next, f.Firm = cause, j.undo(), firm
	})
}

// areaLike returns the area of that name, or else one that holds some of the same
// paths. Declaring a folder's parent or child in its place must change no rule.
func areaLike(s *manifest.Settings, name string) manifest.Area {
	if area, ok := s.Areas[name]; ok {
		return area
	}
	for _, other := range slices.Sorted(maps.Keys(s.Areas)) {
		if overlap(name, other) {
			return s.Areas[other]
		}
	}
	return manifest.Area{}
}

func overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// pinOf spells what a release stands for, or returns "" if it is not pinned yet.
func pinOf(r manifest.Release) string {
	if r.Commit != "" && !r.Tagged() {
		return r.Commit + " (untagged)"
	}
	return r.Commit + r.Package
}
