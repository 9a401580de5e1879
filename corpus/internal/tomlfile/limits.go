package tomlfile

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	// MaxSize is the size of the largest file that is read.
	MaxSize = 2 << 20
	// maxKeys bounds a file's keys and tables. The decoder's time grows with their square.
	maxKeys = 20_000
	// maxItems bounds the lists of a file that is larger than MaxSize, and so the parser's memory.
	maxItems = 1_000_000
	// maxDepth bounds the parts of a dotted key, and the nesting of a value.
	maxDepth = 16
	// harmless is a size at which no shape is costly. Nearly every entry is smaller,
	// and is not parsed a second time.
	harmless = 2 << 10
	// pieceSize is about how much of a long list [Split] puts in one piece.
	pieceSize = 128 << 10
)

func countItems(data []byte) int {
	return bytes.Count(data, []byte(",")) + bytes.Count(data, []byte("["))
}

// Split cuts a file that ends with a long list of lists, one on each line, into files that each have
// a part of that list and all that comes before it. The parser needs over twenty times the size of
// a list in memory. Split returns nil for any other file, and for one that is past a limit.
func Split(data []byte, key string, maxSize int) (pieces [][]byte) {
	opening, itemEnd := []byte("\n"+key+" = [\n"), []byte("],\n")
	head, rest, _ := bytes.Cut(data, opening)
	if len(head) > pieceSize || len(rest) <= pieceSize || len(data) > maxSize || countItems(data) > maxItems {
		return nil
	}
	for len(rest) > pieceSize {
		at := bytes.Index(rest[pieceSize:], itemEnd)
		if at < 0 {
			break
		}
		end := pieceSize + at + len(itemEnd)
		pieces, rest = append(pieces, slices.Concat(head, opening, rest[:end], []byte("]"))), rest[end:]
	}
	return append(pieces, slices.Concat(head, opening, rest))
}

// checkLimits refuses a file whose shape would make it slow to decode. It leaves
// errors of syntax to the decoder.
func (f File) checkLimits() error {
	if len(f.Text) <= harmless {
		return nil
	}
	var p unstable.Parser
	var s shape
	for p.Reset(f.Text); p.NextExpression(); {
		switch s.measure(p.Expression(), 0); {
		case s.depth > maxDepth:
			return f.errorAt(f.lineOf(s.offset), fmt.Sprintf("nested deeper than the limit of %d levels", maxDepth))
		case s.keys > maxKeys:
			return f.errorAt(f.lineOf(s.offset), fmt.Sprintf("more keys and tables than the limit of %d", maxKeys))
		}
	}
	return nil
}

// shape is what has been seen of a file. The offset is that of its latest key.
type shape struct{ keys, depth, offset int }

func (s *shape) measure(n *unstable.Node, depth int) {
	switch n.Kind {
	case unstable.Array:
		depth++
	case unstable.KeyValue, unstable.Table, unstable.ArrayTable:
		s.keys++
		for it := n.Key(); it.Next(); depth++ {
			s.offset = int(it.Node().Raw.Offset)
		}
	}
	s.depth = max(s.depth, depth)
	if depth <= maxDepth {
		for it := n.Children(); it.Next(); {
			s.measure(it.Node(), depth)
		}
	}
}
