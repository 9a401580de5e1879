package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/report"
)

func acceptCommand() *cobra.Command {
	var where corpusFlag
	var decoder decoderFlags
	var output outputFlags
	var decision corpus.Decision
	cmd := &cobra.Command{
		Use:     "accept [FIXTURE...] --reason TEXT",
		GroupID: groupFreeze,
		Short:   "Set verdicts to what the decoder does now, and record why",
		Long: `Set verdicts to what the decoder does now, and record what they were and why.

Without a FIXTURE it takes all that changed, except a break and a hint that a person
chose. A break, from readable to refused, needs the fixture's name and a --hint that
occurs in the decoder's message. It never touches a fixture's bytes.`,
		Example: `  icecore accept --reason "tempo is now read as a fraction"
  icecore accept mined/swipe.ad --reason "durations were dropped" --hint "use gesture pan"`,
		ValidArgsFunction: where.completeFixtures,
		RunE: func(cmd *cobra.Command, fixtures []string) error {
			if decision.Named = len(fixtures) > 0; decision.Hint != "" && !decision.Named {
				return fault.Invalid.Errorf("--hint needs the fixtures that it is for")
			}
			if err := needReason(decision.Reason); err != nil {
				return err
			}
			c, err := where.open(fixtures...)
			if err != nil {
				return err
			}
			rep := &report.Report{Log: true}
			err = locked(cmd.Context(), c, func(w *corpus.Writer) error {
				proposals, err := propose(cmd, c, &decoder, fixtures)
				if err == nil {
					rep.Results, err = acceptEach(cmd.Context(), w, proposals, decision)
				}
				return err
			})
			return output.finish(cmd, rep, err)
		},
	}
	reasonFlag(cmd, &decision.Reason, "why the verdicts change")
	cmd.Flags().StringVar(&decision.Hint, "hint", "", "the `TEXT` that the refusal's message must keep")
	cmd.Flags().BoolVar(&decision.AllowSecret, "allow-secret", false, "accept output that looks like a private key or a token")
	where.declare(cmd)
	decoder.declare(cmd)
	output.declare(cmd, plainFormats)
	return cmd
}

// propose asks the decoder about the named fixtures, or about all.
func propose(cmd *cobra.Command, c *corpus.Corpus, decoder *decoderFlags, fixtures []string) ([]*corpus.Proposal, error) {
	paths, err := resolve(c, fixtures)
	if err != nil {
		return nil, err
	}
	run, err := decoder.start(cmd, c)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	step, done := progress(c.Name)
	defer done()
	return c.Propose(cmd.Context(), run, paths, step)
}

// acceptEach gives the proposals one decision. After an error, it returns what was done before it.
func acceptEach(ctx context.Context, w *corpus.Writer, proposals []*corpus.Proposal, d corpus.Decision) (results []report.Result, err error) {
	for _, p := range proposals {
		r, err := w.Accept(ctx, p, d)
		if err != nil {
			return results, err
		}
		results = append(results, r)
	}
	return results, nil
}
