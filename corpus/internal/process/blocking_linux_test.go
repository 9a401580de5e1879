package process

import (
	"bufio"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCloseEndsAReadThatADaemonKeepsWaiting(t *testing.T) {
	for round := range 20 {
		p, err := Start(shell(`setsid sh -c 'echo $$; exec sleep 600' & wait`))
		require.NoError(t, err)
		line, err := bufio.NewReader(p.Stdout).ReadString('\n')
		require.NoError(t, err)
		daemon, err := strconv.Atoi(strings.TrimSpace(line))
		require.NoError(t, err)
		t.Cleanup(func() { _ = syscall.Kill(daemon, syscall.SIGKILL) })

		ended := make(chan error, 1)
		go func() {
			_, err := io.ReadAll(p.Stdout)
			ended <- err
		}()
		time.Sleep(time.Duration(round) * 100 * time.Microsecond) // The read may or may not have begun.
		p.Close()
		p.Close()
		select {
		case err := <-ended:
			require.ErrorIs(t, err, os.ErrClosed)
		case <-time.After(time.Minute):
			t.Fatal("the read goes on")
		}
	}
}
