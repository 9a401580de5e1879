// Package parallel runs numbered pieces of work on a few goroutines.
package parallel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Cores is how many goroutines can compute at once. It is taken before a program
// raises GOMAXPROCS to make room for threads that only wait.
var Cores = runtime.GOMAXPROCS(0)

// yieldEvery spaces the calls after which a job yields. Go's runtime preempts a
// goroutine that has not yielded for 10 ms, and then watches it at a cost to short calls.
const yieldEvery = 64

type jobKey struct{}

// Job returns the number of the job that [Each] gave ctx to, or else 0.
func Job(ctx context.Context) int {
	job, _ := ctx.Value(jobKey{}).(int)
	return job
}

// Each calls work for 0 to n-1, on at most jobs goroutines, until one call fails
// or ctx ends. Calls that share a job number never overlap, so it can index buffers.
func Each(ctx context.Context, n, jobs int, work func(ctx context.Context, job, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for job := range min(n, jobs) {
		group.Go(func() error {
			ctx := context.WithValue(ctx, jobKey{}, job)
			for done := 1; ctx.Err() == nil; done++ {
				if done%yieldEvery == 0 {
					runtime.Gosched()
				}
				i := int(next.Add(1)) - 1
				if i >= n {
					return nil
				}
				if err := work(ctx, job, i); err != nil {
					return err
				}
			}
			return context.Cause(ctx)
		})
	}
	return group.Wait()
}
