// Package proof tests what today's entries claim: that the bytes are the pinned
// ones, that each release exists, and that each fixture came from where it says.
//
// It compares nothing with history; package drift does. It runs a command of the
// manifest only when told to reproduce.
package proof

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// Case is a corpus whose claims are to be tested.
type Case struct {
	Corpus  *corpus.Corpus
	Entries map[string]*manifest.Entry
	// Pins holds what check, without a decoder, says of each entry.
	Pins []report.Result
	// Landed holds the entries that have landed. Only their false claims can be waived.
	Landed    map[string]*manifest.Entry
	Reproduce bool
	// Running, if set, is called before a recorded fixture's command runs.
	Running func(fixture string)
	// RepoFlags make a suggested command find the releases.
	RepoFlags []string
	Warn      func(message string)
}

// Restorable is why no waiver excuses bytes that differ from their entry.
const Restorable = "the bytes can be restored"

// Standing is what a fixture has where no finding is against it.
type Standing struct {
	Status report.Status
	Detail string
}

type prover struct {
	*Source
	Case
	found    []finding.Finding
	standing map[string]Standing
	cited    map[string][]string // the live fixtures of each release
	damaged  map[string]report.Status
	// commits has the commit to prove each release's fixtures by, if there is one.
	commits map[string]string
	scratch string
}

// Prove returns the standing of each fixture, and the findings on fixtures and releases.
func Prove(ctx context.Context, source *Source, c Case) (map[string]Standing, []finding.Finding, error) {
	p := &prover{Source: source, Case: c, standing: map[string]Standing{}, cited: map[string][]string{}, damaged: map[string]report.Status{}, commits: map[string]string{}}
	defer p.removeScratch()
	fixtures := slices.Sorted(maps.Keys(c.Entries))
	for _, fixture := range fixtures {
		if e := c.Entries[fixture]; e.Retired == "" && e.Release != "" {
			p.cited[e.Release] = append(p.cited[e.Release], fixture)
		}
	}
	p.warnOfRetiredBytes(fixtures)
	for _, stage := range []func(context.Context) error{p.bytes, p.releases, p.uncovered} {
		if err := stage(ctx); err != nil {
			return nil, nil, err
		}
	}
	for _, fixture := range fixtures {
		if err := p.claim(ctx, fixture, c.Entries[fixture]); err != nil {
			return nil, nil, err
		}
	}
	return p.standing, p.found, nil
}

// warnOfRetiredBytes names the fixtures that a merge, or an earlier copy, keeps alive.
func (p *prover) warnOfRetiredBytes(fixtures []string) {
	retired := map[string]string{}
	for _, fixture := range fixtures {
		if e := p.Entries[fixture]; e.Retired != "" {
			retired[e.SHA256] = fixture
		}
	}
	for _, fixture := range fixtures {
		if e := p.Entries[fixture]; e.Retired == "" && retired[e.SHA256] != "" {
			p.Warn(fixture + " has the very bytes that were retired as " + retired[e.SHA256] + "; if they are a secret, retire it too")
		}
	}
}

func (p *prover) add(f finding.Finding, holds bool) {
	if holds {
		p.found = append(p.found, f)
	}
}

func (p *prover) file(fixture string) string { return filepath.Join(p.Corpus.Dir, fixture) }

func (p *prover) command(words ...string) string {
	return report.Command(slices.Concat([]string{"icecore"}, words, []string{"--corpus", p.Corpus.Name})...)
}

func (p *prover) hasLanded(fixture string) bool {
	was, e := p.Case.Landed[fixture], p.Entries[fixture]
	return was != nil && was.SHA256 == e.SHA256 && finding.Claim(was) == finding.Claim(e)
}

// disprove records that a fixture's claim is false.
func (p *prover) disprove(fixture string, status report.Status, owed, got, cause string) {
	f := finding.Finding{
		Subject: fixture, OnFixture: true, Status: status, ID: "claim " + finding.Mark(p.Entries[fixture].SHA256, finding.Claim(p.Entries[fixture])),
		Owed: owed, Got: got, Cause: cause, Next: p.command("retire", fixture, "--reason", "<why>"),
	}
	if !p.hasLanded(fixture) {
		f.Firm, f.Next = "it has not landed, so it can still be corrected", "delete the fixture and its entry, and freeze it again with an icecore command"
	}
	p.add(f, true)
}

// doubt records that a fixture could not be judged.
func (p *prover) doubt(fixture, owed, got, next string) {
	p.add(finding.Finding{Subject: fixture, OnFixture: true, Status: report.Unverifiable, Firm: "nothing is known yet", Owed: owed, Got: got, Next: next}, true)
}

// bytes finds the fixtures that are not what their entries pin.
func (p *prover) bytes(ctx context.Context) error {
	for _, r := range p.Pins {
		e, file := p.Entries[r.Path], p.file(r.Path)
		if e.Retired != "" || r.Status != report.Edited && r.Status != report.Missing {
			continue
		}
		f := finding.Finding{
			Subject: r.Path, OnFixture: true, Status: report.Rewritten, Firm: Restorable,
			Owed: r.Owed, Got: r.Got, Cause: r.Cause, Next: r.Next,
		}
		// A symlink, here or above, may lead out of the corpus, so nothing is read through one.
		var sum string
		real, _ := filepath.EvalSymlinks(file)
		if real == file {
			sum, _ = corpus.Pin(ctx, file)
		}
		switch {
		case sum == e.SHA256 && isFolder(file) == e.Folder:
			// The blob is judged with the claim.
			p.damaged[r.Path] = report.OK
			continue
		case r.Status == report.Missing:
			f.Status = report.Removed
		case real == file && standsIn(file, e):
			f.Status = report.Unverifiable
		}
		p.damaged[r.Path] = f.Status
		p.add(f, true)
	}
	return ctx.Err()
}

func (p *prover) releases(ctx context.Context) error {
	declared := p.Corpus.Settings.Releases
	names := slices.Concat(slices.Collect(maps.Keys(declared)), slices.Collect(maps.Keys(p.cited)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		r, fixtures := declared[name], p.cited[name]
		f, err := p.Check(ctx, p.Corpus.Name, name, r)
		if err != nil {
			return err
		}
		if f == nil {
			p.commits[name] = r.Commit
			continue
		}
		// A release that no fixture cites may be withdrawn, or may only hold overrides.
		if len(fixtures) == 0 {
			p.add(*f, f.Status == report.TagMoved && !p.withdrawn(name))
			continue
		}
		if f.Status != report.Unverifiable && r.Commit != "" && p.Has(ctx, r.Commit) {
			p.commits[name] = r.Commit
		}
		// Without the pinned commit, a waiver would let in new fixtures that nothing proves.
		if (f.Status != report.TagMoved || p.commits[name] == "") && f.Firm == "" && slices.ContainsFunc(fixtures, func(x string) bool { return !p.hasLanded(x) }) {
			f.Firm = "a fixture that cites it has not landed, so it can still be corrected"
		}
		if f.Status == report.TagMoved {
			if f.Got, err = p.describeMove(ctx, f.Got, p.Tags[name], fixtures); err != nil {
				return err
			}
		}
		p.add(*f, true)
	}
	return nil
}

// withdrawn reports whether a release that no live fixture cites had retired ones.
func (p *prover) withdrawn(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.Entries)), func(e *manifest.Entry) bool { return e.Release == name })
}

// describeMove adds whether a moved tag's new commit still has the mined bytes.
func (p *prover) describeMove(ctx context.Context, text, commit string, fixtures []string) (string, error) {
	var same, changed []string
	for _, fixture := range fixtures {
		if e := p.Entries[fixture]; e.Kind() == manifest.Mined {
			if at, err := p.Repo.Lookup(ctx, commit, e.Source); err != nil {
				return "", err
			} else if at.ID == e.Blob {
				same = append(same, e.Source)
			} else {
				changed = append(changed, e.Source)
			}
		}
	}
	if len(changed) > 0 {
		return fmt.Sprintf("%s, where the bytes changed for %d of %d mined fixtures, such as %s", text, len(changed), len(changed)+len(same), changed[0]), nil
	} else if len(same) > 0 {
		return text + ", which has the same bytes for every mined fixture", nil
	}
	return text, nil
}

func (p *prover) claim(ctx context.Context, fixture string, e *manifest.Entry) error {
	release := p.Corpus.Settings.Releases[e.Release]
	cite := func(detail string) { p.standing[fixture] = Standing{report.Cited, detail} }
	switch damage := p.damaged[fixture]; {
	case e.Retired != "":
		p.standing[fixture] = Standing{report.Retired, e.Retired}
	case damage != "" && damage != report.OK:
	case e.From != "":
		cite("written after: " + e.From)
	case e.Parent != "":
		return p.derived(fixture, e)
	case e.Kind() == manifest.Mined:
		return p.mined(ctx, fixture, e)
	case release.Package != "":
		cite("recorded with " + release.Package + ", which has no commit")
	case !e.Reproducible:
		cite("recorded at " + e.Release + " by a command whose output varies")
	case !p.Reproduce:
		cite("recorded at " + e.Release + "; --reproduce runs the command again")
	case p.commits[e.Release] != "": // Otherwise the release's finding says why not.
		return p.recorded(ctx, fixture, e)
	}
	return nil
}

// standsIn reports whether a Git LFS pointer may stand in for the pinned bytes.
func standsIn(file string, e *manifest.Entry) bool {
	if !e.Folder {
		return git.PointerTarget(file) == e.SHA256
	}
	files, _ := filesBelow(file)
	return slices.ContainsFunc(files, func(name string) bool { return git.PointerTarget(filepath.Join(file, name)) != "" })
}
