package main

import (
	"github.com/spf13/cobra"

	"github.com/icecore-dev/icecore/verifier/timeline"
)

func bisectCommand() *cobra.Command {
	var where corpusFlag
	var output outputFlags
	var decoder decoderFlags
	var opts timeline.BisectOptions
	cmd := &cobra.Command{
		Use:     "bisect FIXTURE [--good REV]",
		GroupID: groupLook,
		Short:   "Find the first commit at which a verdict stopped holding",
		Long: `Find the first commit at which a fixture's verdict stopped holding.

Commits are checked out and built in a cache, so the working tree is never touched.
Those that do not build are skipped.`,
		Example: `  icecore bisect mined/kick.v1.4.0.rsbank
  icecore bisect mined/swipe.ad --good v1.4.0 --format json`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: where.completeFixtures,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, fixture, err := where.openFixture(args[0])
			if err != nil {
				return err
			}
			if err := decoder.replace(cmd, c); err != nil {
				return err
			}
			found, err := timeline.Bisect(cmd.Context(), c, fixture, opts)
			if err != nil {
				return output.finish(cmd, nil, err)
			}
			return output.deliver(found)
		},
	}
	cmd.Flags().StringVar(&opts.Good, "good", "", "a revision `REV` at which the verdict holds (default: search for one)")
	cmd.Flags().StringVar(&opts.Bad, "bad", "HEAD", "a revision `REV` at which it does not")
	decoder.declareCommand(cmd)
	declareBuilds(cmd, &opts.Builds)
	where.declare(cmd)
	output.declare(cmd, plainFormats)
	return cmd
}
