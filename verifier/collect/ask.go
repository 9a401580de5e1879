package collect

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/icecore-dev/icecore/corpus/freeze"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/internal/result"
	"github.com/icecore-dev/icecore/verifier/release"
)

// Freeze is [freeze.Freeze] for candidates that may name releases, which it cites and asks.
func (r *Releases) Freeze(ctx context.Context, candidates []freeze.Candidate, opts freeze.Options) (*report.Report, error) {
	cited := map[string]manifest.Release{}
	maps.Copy(cited, opts.Releases)
	for _, c := range candidates {
		name := c.Provenance.Release
		if _, done := cited[name]; done || name == "" {
			continue
		}
		err := r.checkNames(ctx, []string{name})
		if err == nil {
			cited[name], err = r.Cite(ctx, name)
		}
		if err != nil {
			return new(report.Report), err
		}
	}
	opts.Releases = cited
	rep, err := r.freezeAsking(ctx, candidates, opts)
	r.warn(rep)
	return rep, err
}

func (r *Releases) conclude(rep *report.Report, sentence string) {
	rep.Conclusions = append(rep.Conclusions, result.Notice{Corpus: r.corpus.Name, Message: sentence})
}

// existing returns a candidate for a fixture that is frozen already. It makes no claim, and names the release to ask.
func (r *Releases) existing(fixture, release string) freeze.Candidate {
	return freeze.Candidate{Path: fixture, Source: filepath.Join(r.corpus.Dir, fixture), Provenance: manifest.Provenance{Release: release}}
}

// freezeAsking freezes the candidates and reports on each, in order.
func (r *Releases) freezeAsking(ctx context.Context, candidates []freeze.Candidate, opts freeze.Options) (*report.Report, error) {
	audit := r.options.Asking == AskAll
	return r.asking(ctx, candidates, opts, audit, func(some []freeze.Candidate) (*report.Report, error) {
		rep, err := freeze.Freeze(ctx, r.editor, some, opts)
		froze := slices.ContainsFunc(rep.Results, func(one report.Result) bool { return one.Status == result.Frozen })
		if err == nil && froze && slices.ContainsFunc(some, func(c freeze.Candidate) bool { return c.Release != nil }) {
			err = r.keepLocks(ctx, some[0].Provenance.Release, opts)
		}
		return rep, err
	})
}

// previewAsking is [Releases.freezeAsking] for [freeze.Preview]. With audit, the releases are also
// asked about the files that are frozen already.
func (r *Releases) previewAsking(
	ctx context.Context, candidates []freeze.Candidate, opts freeze.Options, audit bool,
) (answers []freeze.Answer, rep *report.Report, err error) {
	rep, err = r.asking(ctx, candidates, opts, audit, func(some []freeze.Candidate) (*report.Report, error) {
		more, rep, err := freeze.Preview(ctx, r.corpus, some, opts)
		answers = append(answers, more...)
		return rep, err
	})
	return answers, rep, err
}

// asking calls use with the candidates, in order, each with the decoder of its release or with the
// reason why that cannot be asked. It opens one build at a time, and none that has nothing to read.
// Since the candidates may be many, it sets those two fields in place, and clears them afterwards.
func (r *Releases) asking(
	ctx context.Context, candidates []freeze.Candidate, opts freeze.Options, audit bool,
	use func([]freeze.Candidate) (*report.Report, error),
) (*report.Report, error) {
	all := &report.Report{Command: "add", Log: true}
	needsAnswer := func(c freeze.Candidate) bool {
		return c.Provenance.Release != "" && (audit || !r.corpus.Has(manifest.EntryFile(c.Path)))
	}
	if !slices.ContainsFunc(candidates, needsAnswer) {
		return use(candidates)
	} else if r.options.Asking == AskNever {
		rep, err := use(candidates)
		r.conclude(rep, "No release was asked what its files mean, because of --ask-release=false, so the results are today's word.")
		return rep, err
	}
	for len(candidates) > 0 {
		name := candidates[0].Provenance.Release
		n := slices.IndexFunc(candidates, func(c freeze.Candidate) bool { return c.Provenance.Release != name })
		if n < 0 {
			n = len(candidates)
		}
		some, w := candidates[:n], witness{}
		candidates = candidates[n:]
		var err error
		if slices.ContainsFunc(some, needsAnswer) {
			if w, err = r.witness(ctx, r.resolveCited(ctx, name, opts), some, opts, all); err != nil {
				return all, err
			}
		}
		for i := range some {
			if needsAnswer(some[i]) {
				some[i].Release, some[i].Unconfirmed = w.reader, w.absent
			}
		}
		rep, err := use(some)
		w.close()
		for i := range some {
			some[i].Release, some[i].Unconfirmed = nil, nil
		}
		if all.Merge(rep); err != nil {
			return all, err
		}
	}
	return all, nil
}

// resolveCited returns the release that the options cite under a name.
func (r *Releases) resolveCited(ctx context.Context, name string, opts freeze.Options) release.Release {
	rel := r.builds(ctx).Resolve(ctx, name)
	if cited := opts.Releases[name]; cited.Commit != "" && rel.Package != "" { // A tag that is mined is not a package.
		rel.Release = cited
	}
	return rel
}
