//go:build e2e && linux

package faults

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// acceptAll puts `icecore review` on a terminal, and accepts the first change if it can.
func (p *project) acceptAll(cmd *exec.Cmd) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	require.NoError(p.t, err)
	require.NoError(p.t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	require.NoError(p.t, err)
	keyboard := os.NewFile(uintptr(fd), "terminal")
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { keyboard.Close(); terminal.Close() })
	cmd.Stdin, cmd.Stdout = terminal, terminal
	go func() {
		keys := map[string]string{"[a] accept": "a", "[q] quit": "q", "reason: ": "test\r", "hint: ": "\x03"}
		for screen, buffer := "", make([]byte, 4096); ; {
			n, err := keyboard.Read(buffer)
			if err != nil {
				return
			}
			screen += string(buffer[:n])
			for _, prompt := range []string{"[a] accept", "[q] quit", "reason: ", "hint: "} {
				if keys[prompt] != "" && strings.Contains(screen, prompt) {
					_, _ = keyboard.WriteString(keys[prompt]) // The review may have been killed.
					screen, keys["[a] accept"] = "", ""
				}
			}
		}
	}()
}
