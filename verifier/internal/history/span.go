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
}

// step moves the main line to To. If merged is set, the line is there already,
// and From is a state beside it.
type step struct {
	git.Step
	merged bool
}

// At is the states at some commits, with none of their history.
func At(commits []string) Span {
	s := Span{[]step{{Step: git.Step{To: commits[0]}}}, commits[0]}
	for _, other := range commits[1:] {
		s.steps = append(s.steps, step{git.Step{From: other, To: s.end}, true})
	}
	return s
}

// UpTo is the first-parent history of a commit, and the other parents of each
// merge in it. What a merged branch did on its way to its tip is left out.
func UpTo(ctx context.Context, repo *git.Repo, tip string) (Span, error) {
	commits, err := repo.Commits(ctx, git.Range{Tips: []string{tip}, FirstParent: true})
	s := Span{end: tip}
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
