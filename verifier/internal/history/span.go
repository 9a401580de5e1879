package history

import (
	"context"

	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// Span is a series of states to read.
type Span struct {
	steps []step
	// end is the commit of the last state, or "" if there is none.
	end string
	// line says that the main line is the first-parent history of end.
	line bool
}

// step moves the main line to To. If merged is set, the line is there already,
// and From is a state beside it.
type step struct {
	git.Step
	merged bool
}

// At is the states at some commits, with none of their history.
func At(commits []string) Span {
	s := Span{steps: []step{{Step: git.Step{To: commits[0]}}}, end: commits[0]}
	for _, other := range commits[1:] {
		s.steps = append(s.steps, step{git.Step{From: other, To: s.end}, true})
	}
	return s
}

// UpTo is the first-parent history of a commit, and the other parents of each
// merge in it. What a merged branch did on its way to its tip is left out.
func UpTo(ctx context.Context, repo *git.Repo, tip string) (Span, error) {
	commits, err := repo.Commits(ctx, git.Range{Tips: []string{tip}, FirstParent: true})
	s := Span{end: tip, line: true}
	for _, c := range commits {
		if len(c.Parents) == 0 {
			s.steps = append(s.steps, step{Step: git.Step{To: c.ID}})
		}
		for i, parent := range c.Parents {
			s.steps = append(s.steps, step{git.Step{From: parent, To: c.ID}, i > 0})
		}
	}
	return s, err
}

// Rebased is the states that the bases would go through if the commits from there
// to tip landed one by one.
func Rebased(ctx context.Context, repo *git.Repo, bases []string, tip string) (Span, error) {
	commits, err := repo.Commits(ctx, git.Range{Tips: []string{tip}, Not: bases})
	s := At(bases)
	for _, c := range commits {
		if len(c.Parents) == 1 {
			s.steps, s.end = append(s.steps, step{Step: git.Step{From: c.Parents[0], To: c.ID}}), c.ID
		}
	}
	return s, err
}

// diff returns the changes of each step among the selected files. Most commits of a
// long line have none, so those are ruled out first.
func (s Span) diff(ctx context.Context, repo *git.Repo, paths git.Paths) ([][]git.Change, error) {
	var touching map[string]bool
	if s.line {
		var err error
		if touching, err = repo.Touching(ctx, s.end, paths); err != nil {
			return nil, err
		}
	}
	var steps []git.Step
	var places []int
	for i, step := range s.steps {
		if !s.line || step.merged || touching[step.To] {
			steps, places = append(steps, step.Step), append(places, i)
		}
	}
	found, err := repo.Diff(ctx, steps, paths)
	diffs := make([][]git.Change, len(s.steps))
	for i, changes := range found {
		diffs[places[i]] = changes
	}
	return diffs, err
}
