// Package drift compares a corpus with its past: what was rewritten, removed,
// relabelled or is checked less, and which verdict changed without a record.
//
// It is a pure function of settings and entries. It proves no provenance, and
// hashes no file.
//
// There are two sorts of promise. A frozen one (bytes, provenance, a kind, a pin)
// is owed as it was first made, so undoing an accident mends it. A growing one (the
// verdicts, the strictness of the settings) is owed to every state.
package drift

import (
	"maps"
	"path"
	"slices"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
	"github.com/icecore-dev/icecore/verifier/internal/git"
	"github.com/icecore-dev/icecore/verifier/internal/history"
)

// Today is a corpus in the working tree.
type Today struct {
	// Dir is its folder as the user would spell it, and Place its folder in the repository.
	Dir, Place string
	Settings   *manifest.Settings
	Entries    map[string]*manifest.Entry
	// TagBefore reports whether one tag is an older release than another.
	TagBefore func(a, b string) bool
}

type judge struct {
	Today
	past  *history.Past
	whole func() *history.Past
	found []finding.Finding
}

// Compare returns how today falls short of the past. If the past is only a recent
// state, whole returns all history up to it; it is called to tell whether a change
// undoes an accident. Otherwise whole is nil.
func Compare(today Today, past *history.Past, whole func() *history.Past) []finding.Finding {
	j := &judge{Today: today, past: past, whole: whole}
	j.settings()
	for _, fixture := range slices.Sorted(maps.Keys(past.Fixtures)) {
		if e := today.Entries[fixture]; e == nil {
			j.removed(fixture)
		} else {
			j.fixture(fixture, e)
		}
	}
	for _, fixture := range slices.Sorted(maps.Keys(today.Entries)) {
		j.record(fixture, today.Entries[fixture])
	}
	return j.found
}

// Lost returns the findings on a corpus that the tree lacks altogether.
func Lost(dir, place string, past *history.Past) []finding.Finding {
	j := &judge{Today: Today{Dir: dir, Place: place}, past: past}
	var last history.State
	for _, fixture := range slices.Sorted(maps.Keys(past.Fixtures)) {
		j.removed(fixture)
		last = past.Fixtures[fixture][0].State
	}
	for i := range j.found {
		f := &j.found[i]
		f.Got, f.Firm = "no corpus with the id "+last.Settings.ID, "there is no corpus to hold a waiver"
		f.Cause = "the corpus was deleted, or moved and given another id, or moved to where no search looks"
		f.Next = "restore it from before the commit that `" + report.Command("git", "log", "-1", "--", path.Join(dir, manifest.SettingsFile)) +
			"` shows; to end a corpus, retire its fixtures and keep their entries"
	}
	return j.found
}

// add keeps one of each finding, with all the states that it is against.
func (j *judge) add(f finding.Finding) {
	for i := len(j.found) - 1; i >= 0 && (!f.OnFixture || j.found[i].Subject == f.Subject); i-- {
		if j.found[i].Same(&f) {
			j.found[i].Against = append(j.found[i].Against, f.Against...)
			return
		}
	}
	j.found = append(j.found, f)
}

// frozen is a property that keeps the value which it first had.
type frozen struct {
	subject string
	status  report.Status
	name    string
	// value returns "" for a sighting that lacks the property.
	value func(history.Sighting) string
	// sightings returns where to look for the property.
	sightings func(*history.Past) []history.Sighting
}

func (p frozen) finding(was, now string) finding.Finding {
	return finding.Finding{Subject: p.subject, Status: p.status, ID: p.name + " " + was + " became " + now}
}

// binding returns the main line's sightings that set what is owed: the first, and
// each change that a waiver accepted. Any other value was an accident.
func (p frozen) binding(past *history.Past) (line []history.Sighting) {
	for _, s := range p.sightings(past) {
		value := p.value(s)
		if value == "" || s.Merged {
			continue
		}
		if len(line) == 0 {
			line = append(line, s)
		} else if owed := p.value(line[len(line)-1]); owed != value {
			change := p.finding(owed, value)
			if slices.ContainsFunc(past.States, func(at history.State) bool { return slices.ContainsFunc(at.Settings.Waivers, change.Matches) }) {
				line = append(line, s)
			}
		}
	}
	return line
}

// breach calls describe for each sighting whose value today owes and lacks.
func (j *judge) breach(p frozen, now string, describe func(f *finding.Finding, was history.Sighting)) {
	sightings := p.sightings(j.past)
	if !slices.ContainsFunc(sightings, func(s history.Sighting) bool { v := p.value(s); return v != "" && v != now }) {
		return
	}
	if j.whole != nil {
		if line := p.binding(j.whole()); len(line) > 0 && p.value(line[len(line)-1]) == now {
			return
		}
	}
	var owed []history.Sighting
	line := p.binding(j.past)
	if n := len(line); n > 0 && p.value(line[n-1]) != now {
		owed = append(owed, line[n-1])
	} else if n > 1 { // The last accepted change stays a finding, which its waiver excuses.
		owed = append(owed, line[n-2])
	}
	for _, s := range sightings {
		onLine := func(other history.Sighting) bool { return !other.Merged && p.value(other) == p.value(s) }
		if v := p.value(s); s.Merged && v != "" && v != now && !slices.ContainsFunc(sightings, onLine) {
			owed = append(owed, s)
		}
	}
	for _, was := range owed {
		// The latest state that kept the promise has all that was rightly added since.
		for _, s := range sightings {
			if !was.Merged && !s.Merged && p.value(s) == p.value(was) {
				was = s
			}
		}
		f := p.finding(p.value(was), now)
		describe(&f, was)
		j.add(f)
	}
}

// at names the commit of a state.
func at(s history.State) string {
	if s.Merged {
		return ", as in the merged commit " + git.Short(s.Commit)
	}
	return ", as in commit " + git.Short(s.Commit)
}
