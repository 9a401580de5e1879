package verifier

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/verifier/internal/finding"
	"github.com/icecore-dev/icecore/verifier/internal/git"
	"github.com/icecore-dev/icecore/verifier/internal/history"
	"github.com/icecore-dev/icecore/verifier/internal/proof"
)

// view is what a tree is compared with.
type view struct {
	tree   *tree
	opts   Options
	source *proof.Source
	// past is what the tree owes: all history, or the merge base alone. In the second
	// case, rebased adds the commits since, and all reads the history before.
	past, rebased *history.History
	all           func() *history.History
	wholeErr      error
	// doubt is set if the past is unknown.
	doubt *finding.Finding
}

func (t *tree) view(ctx context.Context, opts Options) (v *view, err error) {
	v = &view{tree: t, opts: opts, rebased: new(history.History)}
	own, err := proof.NewSource(ctx, t.repo)
	if err != nil {
		return nil, err
	}
	if err := v.readPast(ctx, own); err != nil {
		return nil, err
	}
	if v.source = own; opts.Repo == "" {
		return v, nil
	}
	other, err := openReleases(ctx, git.OpenNamed, opts.Repo)
	if err == nil && !other.Repo.SameAs(t.repo) {
		v.source = other
	}
	return v, err
}

func openReleases(ctx context.Context, open func(context.Context, string) (*git.Repo, error), dir string) (*proof.Source, error) {
	repo, err := open(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, fault.Invalid.Errorf("releases come from git, and %w; name the repository that has them with --repo", err)
	} else if err != nil {
		return nil, err
	}
	return proof.NewSource(ctx, repo)
}

func (v *view) close() { v.source.Repo.Close() }

// readPast also narrows what the source takes as landed.
func (v *view) readPast(ctx context.Context, own *proof.Source) (err error) {
	repo, described := v.tree.repo, v.tree.describe()
	reader := history.NewReader(repo)
	upTo := func(tip string) (*history.History, error) {
		span, err := history.UpTo(ctx, repo, tip)
		if err != nil {
			return nil, err
		}
		return reader.Read(ctx, span, described)
	}
	if repo.Shallow {
		// Even a merge base that is at hand may not be the true one.
		v.doubt = &finding.Finding{
			Status: report.Unverifiable, Owed: "the history of the corpus", Got: "a shallow clone",
			Cause: "a CI job clones one commit unless told otherwise (fetch-depth: 0 in actions/checkout)", Next: repo.FetchCommand(),
		}
	}
	if len(own.Landed) == 0 && v.opts.Base != "" {
		return fault.Invalid.Errorf("--base needs a commit to compare with, and this branch has none yet")
	}
	if repo.Shallow || len(own.Landed) == 0 {
		v.past, err = reader.Read(ctx, history.Span{}, described)
		return err
	}
	bases, head := own.Landed, own.Landed[0]
	if v.opts.Base != "" {
		if bases, err = mergeBases(ctx, repo, v.opts.Base, head); err != nil {
			return err
		}
	}
	if slices.Contains(bases, head) {
		v.past, err = upTo(head)
		return err
	}
	own.Landed, own.LandedName = bases, "the merge base with "+v.opts.Base
	if v.past, err = reader.Read(ctx, history.At(bases), described); err != nil {
		return err
	}
	if v.past.Damaged { // What the base cannot say, the commits before it can.
		v.past, err = upTo(bases[0])
		return err
	}
	v.all = sync.OnceValue(func() (all *history.History) {
		all, v.wholeErr = upTo(bases[0])
		return all
	})
	span, err := history.Rebased(ctx, repo, bases, head)
	if err == nil {
		v.rebased, err = reader.Read(ctx, span, described)
	}
	return err
}

func mergeBases(ctx context.Context, repo *git.Repo, base, head string) ([]string, error) {
	id, err := repo.Resolve(ctx, base)
	if errors.Is(err, git.ErrUnknown) && repo.Narrow() {
		return nil, fault.Undecided.Errorf("--base %w, which is a clone of a part; run `%s`", err,
			repo.Suggest("fetch", "--tags", "origin", "+refs/heads/*:refs/remotes/origin/*"))
	} else if errors.Is(err, git.ErrUnknown) {
		return nil, fault.Invalid.Errorf("--base %w; name the branch that this work will land on, such as origin/main", err)
	} else if err != nil {
		return nil, err
	}
	bases, err := repo.MergeBases(ctx, id, head)
	if err == nil && len(bases) == 0 {
		err = fault.Undecided.Errorf("--base %q and HEAD share no history, so there is nothing to compare with", base)
	}
	return bases, err
}

// whole returns what gives all the past of a corpus, or nil if the view has it already.
func (v *view) whole(place string) func() *history.Past {
	if v.all == nil {
		return nil
	}
	return func() *history.Past {
		if all := v.all(); all != nil && all.Of[place] != nil {
			return all.Of[place]
		}
		return new(history.Past)
	}
}
