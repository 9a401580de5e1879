// Package secret finds evident secrets: private keys, and the tokens whose
// issuers gave them a telltale prefix.
//
// It is a guard against accidents and no scanner: it does not unpack archives or
// guess from entropy. It names what it found, and never returns the content.
package secret

import (
	"bytes"
	"errors"
	"io"
	"os"
	"regexp"
)

// window is more than any pattern needs to see after its prefix.
const window = 256

type pattern struct {
	name   string
	prefix string
	rest   *regexp.Regexp
}

func newPattern(name, prefix, rest string) pattern {
	return pattern{name, prefix, regexp.MustCompile(`^(?:` + rest + `)`)}
}

var patterns = []pattern{
	newPattern("a private key", "-----BEGIN ", `[A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----`),
	newPattern("a private key", "PuTTY-User-Key-File-", `\d: `),
	newPattern("a private key", "AGE-SECRET-KEY-1", `[0-9A-Z]{58}`),
	newPattern("an AWS access key", "AKIA", `[A-Z2-7]{16}\b`),
	newPattern("a GitHub token", "gh", `[pousr]_[A-Za-z0-9]{36}`),
	newPattern("a GitHub token", "github_pat_", `\w{60}`),
	newPattern("a GitLab token", "glpat-", `[\w-]{20}`),
	newPattern("a Slack token", "xox", `[abpr]-\d{8,}-[A-Za-z0-9-]{10}`),
	newPattern("a Stripe key", "sk_live_", `[A-Za-z0-9]{24}`),
	newPattern("a Google API key", "AIzaSy", `[\w-]{33}\b`),
	newPattern("an npm token", "npm_", `[A-Za-z0-9]{36}\b`),
}

// In names a secret that data holds, or returns "".
func In(data []byte) string {
	for _, p := range patterns {
		for rest, found := data, true; found; {
			if _, rest, found = bytes.Cut(rest, []byte(p.prefix)); found && p.rest.Match(rest[:min(len(rest), window)]) {
				return p.name
			}
		}
	}
	return ""
}

// InFile is [In] for a file of any size.
func InFile(name string) (string, error) {
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	buffer := make([]byte, 32<<10)
	for kept := 0; ; kept = copy(buffer, buffer[len(buffer)-2*window:]) {
		n, err := io.ReadFull(f, buffer[kept:])
		if found := In(buffer[:kept+n]); found != "" || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return found, nil
		} else if err != nil {
			return "", err
		}
	}
}
