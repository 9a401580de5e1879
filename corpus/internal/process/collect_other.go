//go:build !linux

package process

import (
	"context"
	"sync"
	"time"
)

// collect reads both outputs to their end, and reaps the program.
func (p *Process) collect(ctx context.Context, outputs *[2]output) {
	var reading sync.WaitGroup
	for i := range outputs {
		reading.Go(func() {
			for buffer := make([]byte, 16<<10); outputs[i].move(buffer); {
			}
		})
	}
	p.reap()
	defer time.AfterFunc(drainTime, p.closePipes).Stop()
	defer context.AfterFunc(ctx, p.closePipes)()
	reading.Wait()
}
