package adscript

import "strings"

// The functions that make a command's positionals. Each overwrites args.

func shapeTap(p *parser, a *Action, args []string) []string {
	switch {
	case len(args) == 0:
		return nil
	case isRef(args[0]):
		return p.refAndLabel(a, args, 0)
	case p.startsWithPoint(args):
		return args[:2]
	}
	return p.joinFrom(args, 0)
}

func shapeFill(p *parser, a *Action, args []string) []string {
	switch {
	case len(args) < 2:
		return args
	case p.startsWithPoint(args):
		return p.joinFrom(args, 2)
	case isRef(args[0]):
		args[0] = p.unpin(args[0])
		if len(args) > 2 {
			p.label(a, args[1])
			args = append(args[:1], args[2:]...)
		}
	}
	return p.joinFrom(args, 1)
}

func shapeGet(p *parser, a *Action, args []string) []string {
	switch {
	case len(args) < 2:
		return args
	case isRef(args[1]):
		return p.refAndLabel(a, args, 1)
	}
	return p.joinFrom(args, 1)
}

func unpinAll(p *parser, _ *Action, args []string) []string {
	for i, arg := range args {
		if isRef(arg) {
			args[i] = p.unpin(arg)
		}
	}
	return args
}

func dropAll(*parser, *Action, []string) []string { return nil }

func isRef(token string) bool { return token != "" && token[0] == '@' }

// unpin drops the snapshot generation from a ref such as @e7~s5.
func (p *parser) unpin(ref string) string {
	p.note(usesRef)
	name, pin, pinned := strings.Cut(trim(ref), "~")
	if !pinned {
		return name
	}
	if generation, ok := strings.CutPrefix(pin, "s"); ok && isDigits(generation) {
		p.note(usesPinnedRef)
		return name
	}
	return ref
}

// refAndLabel ends args with the ref at i, and takes the next token as its label.
func (p *parser) refAndLabel(a *Action, args []string, i int) []string {
	args[i] = p.unpin(args[i])
	if len(args) > i+1 && args[i+1] != "" {
		p.label(a, args[i+1])
	}
	return args[:i+1]
}

func (p *parser) label(a *Action, label string) {
	p.note(usesRefLabel)
	a.RefLabel, a.HasRefLabel = label, true
}

func (p *parser) startsWithPoint(args []string) bool {
	found := len(args) >= 2 && isCoordinate(args[0]) && isCoordinate(args[1])
	p.noteIf(found, usesCoordinates)
	return found
}

// joinFrom makes one last positional of args[i:], even if that is empty.
func (p *parser) joinFrom(args []string, i int) []string {
	switch len(args) - i {
	case 0:
		// Appending to args could take the slot that the next line's command gets.
		start := len(p.words)
		p.words = append(append(p.words, args...), "")
		return p.words[start:]
	case 1:
		return args
	}
	p.note(usesJoined)
	size := 0
	for _, word := range args[i:] {
		size += len(word) + 1
	}
	mark := p.startString(size)
	p.built.WriteString(args[i])
	for _, word := range args[i+1:] {
		p.built.WriteByte(' ')
		p.built.WriteString(word)
	}
	args[i] = p.endString(mark)
	return args[:i+1]
}
