// Command bytepath is the byte path's interpreted backend, and the generator of the other.
// Run "bytepath help" for its commands.
package main

import (
	"context"
	"os"

	"github.com/icecore-dev/icecore/decoder/bytepath"
)

func main() {
	os.Exit(bytepath.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
