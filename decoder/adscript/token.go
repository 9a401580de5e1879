package adscript

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// tokenize appends the tokens of a trimmed line to p.words.
func (p *parser) tokenize(line string) *Refusal {
	for rest := line; rest != ""; {
		var token string
		var size int
		switch rest[0] {
		case '"':
			var plain, ok bool
			if size, plain = quotedLen(rest); size == 0 {
				return p.refuse(quoteUnclosed, "a double quote is never closed, so the line cannot be read: %s", shown(line))
			}
			p.note(usesDouble)
			if token = rest[1 : size-1]; plain {
				break
			}
			p.note(usesDoubleEscape)
			if token, ok = p.unescape(token); !ok {
				return p.refuse(quoteInvalid, "double-quoted text follows JSON, so backslashes, quotes, tabs and newlines "+
					"need escaping; correct %s in: %s", shown(rest[:size]), shown(line))
			}
		case '\'':
			token, size = p.singleQuoted(rest)
		default:
			p.noteIf(len(rest) < len(line), usesBare) // as an argument: commands are nearly always bare
			size = wordLen(rest)
			token = rest[:size]
		}
		p.words = append(p.words, token)
		if rest = rest[size:]; rest != "" {
			rest = skipSpace(rest)
		}
	}
	return nil
}

func (p *parser) singleQuoted(s string) (token string, size int) {
	end := 1
	for end < len(s) && s[end] != '\'' {
		if s[end] == '\\' {
			end++
		}
		end++
	}
	if end >= len(s) || !atBoundary(s[end+1:]) {
		p.note(usesSingleAsBare)
		size = wordLen(s)
		return s[:size], size
	}
	token = strings.ReplaceAll(s[1:end], `\'`, `'`)
	p.note(usesSingle)
	p.noteIf(len(token) < end-1, usesSingleEscape)
	return token, end + 1
}

// specialInJSON holds the bytes that a JSON string cannot hold as they are.
var specialInJSON = func() (special [256]bool) {
	for c := range special {
		special[c] = c < ' ' || c == '"' || c == '\\'
	}
	return special
}()

// plainLen is the length of s up to its first byte that is special in JSON.
func plainLen(s string) int {
	for i := range len(s) {
		if specialInJSON[s[i]] {
			return i
		}
	}
	return len(s)
}

// quotedLen is the length of the double-quoted text that starts s, with both
// quotes, or 0 if it is not closed. Plain text needs no unescaping.
func quotedLen(s string) (size int, plain bool) {
	plain = true
	for i := 1; i < len(s); i++ {
		if i += plainLen(s[i:]); i == len(s) {
			break
		}
		switch s[i] {
		case '"':
			return i + 1, plain
		case '\\':
			i++
		}
		plain = false
	}
	return 0, false
}

// unescape decodes the inside of a JSON string. JSON libraries reject a lone
// surrogate, which the format allows; it becomes U+FFFD.
func (p *parser) unescape(s string) (text string, ok bool) {
	n := plainLen(s)
	if n == len(s) {
		return s, true
	}
	mark := p.startString(len(s))
	for {
		p.built.WriteString(s[:n])
		if n == len(s) {
			return p.endString(mark), true
		}
		r, size := readEscape(s[n:])
		if size == 0 {
			return "", false
		}
		p.built.WriteRune(r)
		s = s[n+size:]
		n = plainLen(s)
	}
}

// The characters that JSON has a short escape for, and the letters of those escapes.
const (
	shortEscaped = "\"\\\b\f\n\r\t"
	shortLetters = `"\bfnrt`
)

// readEscape decodes the JSON escape that starts s; size is 0 if there is none.
// A lone surrogate is returned as it is.
func readEscape(s string) (r rune, size int) {
	if len(s) < 2 || s[0] != '\\' {
		return utf8.RuneError, 0
	}
	if i := strings.IndexByte(shortLetters, s[1]); i >= 0 {
		return rune(shortEscaped[i]), 2
	}
	if s[1] == '/' {
		return '/', 2
	}
	r, ok := readCodeUnit(s)
	if !ok {
		return utf8.RuneError, 0
	}
	if low, ok := readCodeUnit(s[6:]); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

func readCodeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(unit), err == nil
}
