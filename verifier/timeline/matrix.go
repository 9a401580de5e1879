package timeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// MatrixOptions choose the columns of a matrix. With neither Releases nor With,
// those are the releases that the corpus declares.
type MatrixOptions struct {
	Builds
	// Releases is a glob. It matches tags, and the declared releases that have none.
	Releases string
	// With are further decoders, which follow the releases.
	With []Named
	// Progress, if set, is called as each column starts, and done as it ends.
	Progress func(column string) (step corpus.Progress, done func())
}

// Named is a decoder that is no release of the project.
type Named struct {
	Name   string
	Config runner.Config
}

// Matrix runs each decoder on every fixture. One that does not build or start is a
// column with an error.
func Matrix(ctx context.Context, c *corpus.Corpus, opts MatrixOptions) (*report.Matrix, error) {
	m, err := c.Matrix(ctx)
	if err != nil {
		return nil, err
	}
	if opts.Releases != "" || len(opts.With) == 0 {
		if err := opts.addReleases(ctx, c, m); err != nil {
			return nil, err
		}
	}
	for _, named := range opts.With {
		column, run := report.Column{Name: named.Name}, runner.New(named.Config)
		column.Cells, err = opts.cells(ctx, c, m, named.Name, run)
		if run.Close(); ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			column.Error = err.Error()
		}
		m.Columns = append(m.Columns, column)
	}
	return m, nil
}

func (o *MatrixOptions) cells(ctx context.Context, c *corpus.Corpus, m *report.Matrix, name string, run *runner.Runner) ([]report.Cell, error) {
	if o.Progress == nil {
		return c.Cells(ctx, m, run, nil)
	}
	step, done := o.Progress(name)
	defer done()
	return c.Cells(ctx, m, run, step)
}

func (o *MatrixOptions) addReleases(ctx context.Context, c *corpus.Corpus, m *report.Matrix) error {
	b, noRepo := o.open(ctx, c)
	if noRepo != nil && !errors.Is(noRepo, git.ErrNoRepository) {
		return noRepo
	}
	defer b.close()
	chosen, err := b.choose(ctx, o.Releases, m)
	if err != nil {
		return err
	}
	if noRepo != nil && !slices.ContainsFunc(chosen, func(r revision) bool { return r.Package != "" }) && (o.Releases != "" || len(chosen) > 0) {
		return noRepo
	} else if err := o.refuse(b, chosen); err != nil {
		return err
	}
	for _, r := range chosen {
		column := report.Column{Name: r.name, Commit: r.Commit}
		if err = cmp.Or(b.checkPresent(ctx, r), b.checkVaries(r)); err == nil {
			err = b.with(ctx, r, func(run *runner.Runner) (err error) {
				column.Cells, err = o.cells(ctx, c, m, r.name, run)
				return err
			})
			if err != nil && !errors.As(err, new(*unusable)) {
				return err
			}
		}
		if err != nil {
			column.Error = err.Error()
		}
		m.Columns = append(m.Columns, column)
	}
	return nil
}

// refuse says why the releases make no matrix, before anything is built.
func (o *MatrixOptions) refuse(b *builder, chosen []revision) error {
	switch {
	case len(chosen) > 0:
	case o.Releases == "":
		return fault.Invalid.Errorf("the corpus declares no release; choose tags with --releases 'v*', or name decoders with --with")
	case b.repo.Narrow():
		return fault.Undecided.Errorf("no tag matches %q, and this clone lacks tags; run `%s`", o.Releases, b.repo.FetchCommand())
	default:
		return fault.Refused.Errorf("no tag and no declared release matches %q; `git tag` lists the tags", o.Releases)
	}
	for _, named := range o.With {
		if slices.ContainsFunc(chosen, func(r revision) bool { return r.name == named.Name }) {
			return fault.Invalid.Errorf("--with names %q, which is a release of this matrix too; choose another name", named.Name)
		}
	}
	if slices.ContainsFunc(chosen, func(r revision) bool { return r.Commit == "" && r.Package == "" || b.checkVaries(r) == nil }) {
		return nil
	}
	return b.checkVaries(chosen[0])
}

func (b *builder) checkPresent(ctx context.Context, r revision) error {
	if r.Package != "" {
		return nil
	} else if b.repo == nil {
		return errors.New("it needs a repository; name one with --repo")
	} else if r.Commit == "" {
		return fmt.Errorf("the repository has no such tag; run `%s`", b.repo.FetchCommand())
	}
	_, err := b.repo.Resolve(ctx, r.Commit)
	if errors.Is(err, git.ErrUnknown) {
		return fmt.Errorf("the repository lacks its commit %s; run `%s`", git.Short(r.Commit), b.repo.FetchCommand())
	}
	return err
}

// choose returns the releases that match a glob, or without one the declared ones,
// oldest first. It sets the matrix's order of releases.
func (b *builder) choose(ctx context.Context, glob string, m *report.Matrix) (chosen []revision, err error) {
	all := map[string]manifest.Release{}
	maps.Copy(all, b.corpus.Settings.Releases)
	var tags []git.Tag
	if b.repo != nil {
		if tags, err = b.repo.Releases(ctx, cmp.Or(glob, "*")); err != nil {
			return nil, err
		}
	}
	for _, tag := range tags {
		switch r, declared := all[tag.Name]; {
		case !declared && glob == "" || !r.Tagged():
		case r.Commit == "":
			r.Commit = tag.Commit
			all[tag.Name] = r
		case r.Commit != tag.Commit:
			m.Warnings = append(m.Warnings, report.Notice{Corpus: m.Corpus, Message: fmt.Sprintf(
				"the tag %s has moved, and its column is the pinned commit %s; `icecore verify` says more", tag.Name, git.Short(r.Commit))})
		}
	}
	if m.Releases, err = b.order(ctx, all); err != nil {
		return nil, err
	}
	for _, name := range m.Releases {
		if glob == "" || git.MatchTag(glob, name) {
			chosen = append(chosen, revision{name, all[name]})
		}
	}
	return chosen, nil
}

// order sorts releases, oldest first. History orders those that it has. Each other
// one goes before the first with a higher version, or else last.
func (b *builder) order(ctx context.Context, all map[string]manifest.Release) (names []string, err error) {
	var present []git.Tag
	var absent []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		_, declared := b.corpus.Settings.Releases[name]
		if r := all[name]; !declared || r.Commit != "" && b.checkPresent(ctx, revision{name, r}) == nil {
			present = append(present, git.Tag{Name: name, Commit: r.Commit})
		} else {
			absent = append(absent, name)
		}
	}
	if len(present) > 0 {
		err = b.repo.Order(ctx, present)
	}
	for _, tag := range present {
		names = append(names, tag.Name)
	}
	for _, name := range absent {
		at := slices.IndexFunc(names, func(other string) bool { order, _ := git.CompareVersions(name, other); return order < 0 })
		if at < 0 {
			at = len(names)
		}
		names = slices.Insert(names, at, name)
	}
	return names, err
}
