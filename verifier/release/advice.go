package release

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/icecore-dev/icecore/corpus/runner"
)

// This file has the advice for a command that fails at a release, or is refused there. None of it affects a verdict.

// refuse returns the error for a command that its control run did not prove.
func (b *Build) refuse(c Command, v verdict) notReached {
	spoiled, parts := "the release's own files", b.divideFor(c)
	if parts.library != "" {
		spoiled = "the files of the release's library, such as " + parts.library + ","
	}
	observed := "gave the same result when icecore made " + spoiled + " unusable, so it does not use them"
	if v == resultVaries {
		observed = "still worked when icecore made " + spoiled + " unusable, and its result varies from run to run, " +
			"so nothing shows that it uses them"
	}
	fix := b.adviceOnReaching(c)
	if parts.library != "" {
		observed += ", and may use an installed copy"
		namesSource := slices.ContainsFunc(splitWords(c.Run), func(word string) bool { return hasEnding(word, installable) })
		if len(b.controlBuilt) > 0 || namesSource && !b.seesToday(c.Run) {
			fix = adviceOnLibrary(parts.library)
		}
		if name := b.namedAndIntact(c, parts); name != "" {
			fix += fmt.Sprintf("; or, if it needs nothing of the project but %s, add self_contained = [%q] to [decoder]", name, name)
		} else {
			fix += "; or, if it needs only some scripts or data of the project, list their paths as self_contained in [decoder]"
		}
	}
	return b.refusal(c, observed, fix)
}

// adviceOnReaching says how a command can come to use the release.
func (b *Build) adviceOnReaching(c Command) string {
	fix := `name the release's program, as in run = ["{src}/bin/mytool", ...] or run = ["{bin}", ...] after a build, ` +
		`or find it with env = { PATH = "{src}/bin:$PATH" } in [decoder]`
	switch copied, paths := b.standIns(c), b.unstatedSearchPaths(); {
	case !b.hasFiles():
		return "the release has no files to run; add [packages], use {release}, or give it its own run in [releases]"
	case b.seesToday(c.Run):
		return "it names the working tree; write {src} there, and list today's scripts in [decoder], as in " +
			`overlay = ["tools/dump.py"]`
	case len(copied) == 0 && len(paths) > 0:
		return "if it is meant to load the release's library, add env = { " + strings.Join(paths, ", ") + " } to [decoder]; else " + fix
	case len(copied) > 0 && c.Name == decoderName:
		return fmt.Sprintf("the release lacks %s, so today's ran in its place; name the release's own decoder "+
			"with run = [...] in [releases.%q]", strings.TrimPrefix(copied[0], "src/"), b.Name)
	case len(copied) > 0:
		return fmt.Sprintf("the release lacks %s, so today's ran in its place; if only later releases can run it, "+
			`name the first in the command's table, as in since = "v2.0"`, strings.TrimPrefix(copied[0], "src/"))
	case mentions(b.withEnv(c.Run), "{bin}") && len(b.controlBuilt) > 0:
		return `build makes {bin} without the release's sources; let it use them, as in build = ["make", "-C", "{src}", "OUT={bin}"]`
	}
	return fix
}

// namedAndIntact returns a path to suggest for self_contained: one that the command names and its control run
// left intact. Failing that, it is one that the build names. A file is preferred to a folder.
func (b *Build) namedAndIntact(c Command, parts division) string {
	first := func(named []string, parts division) (folder string) {
		for _, name := range named {
			if parts.intact["src/"+name] {
				return name
			}
			for file, intact := range parts.intact {
				if intact && strings.HasPrefix(file, "src/"+name+"/") {
					folder = cmp.Or(folder, name)
				}
			}
		}
		return folder
	}
	named := b.namedBy(c)
	for _, dir := range filepath.SplitList(b.decoder.Env["PATH"]) {
		named = append(named, b.builder.namedPaths([]string{path.Join(dir, c.Run[0])}, ".")...)
	}
	if name := first(named, parts); name != "" || len(b.controlBuilt) == 0 {
		return name
	}
	return first(b.namedByBuild(), b.divideForBuild())
}

// adviceOnLibrary says how a script finds the release's library, given one of its sources.
func adviceOnLibrary(source string) string {
	dir := path.Join("{src}", path.Dir(source))
	switch strings.ToLower(path.Ext(source)) {
	case ".r":
		return `add build = ["R", "CMD", "INSTALL", "-l", "{dir}", "{src}"] and env = { R_LIBS = "{dir}" } to [decoder]`
	case ".lua":
		return fmt.Sprintf(`name the folder of its modules in [decoder], as in env = { LUA_PATH = "%s/?.lua;;" }`, dir)
	case ".tcl":
		return fmt.Sprintf(`add env = { TCLLIBPATH = %q } to [decoder]`, dir)
	}
	return "let build make the release's library and use it, or name its folder in env"
}

// withAdvice adds to the error of a command what the release may have lacked.
func (b *Build) withAdvice(c Command, err error) error {
	for _, advice := range []string{b.adviceOnVariables(err.Error()), b.adviceOnProgram(c), b.adviceOnHelpers(c)} {
		if advice != "" {
			err = fmt.Errorf("%w\n%s", err, advice)
		}
	}
	return err
}

// adviceOnVariables names the user's variables that a release lacks, if its failure mentions them or they find code.
func (b *Build) adviceOnVariables(failure string) string {
	var names []string
	given := slices.Concat(b.tools, inherited(accessVariables))
	words := strings.FieldsFunc(failure, func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Lu, unicode.Nd) })
	for _, variable := range inherited([]string{"????*"}) {
		name, value, _ := strings.Cut(variable, "=")
		_, stated := b.decoder.Env[name]
		suspect := slices.Contains(words, name) ||
			isSearchPath(name) && slices.ContainsFunc(filepath.SplitList(value), b.builder.isTodays)
		if suspect && !stated && name != "PATH" && name != "TMPDIR" && !slices.Contains(given, variable) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(`a release does not inherit %s; if it needs that, add pass_env = ["%s"] to [decoder]`,
		strings.Join(names, " or "), strings.Join(names, `", "`))
}

// adviceOnProgram is for a command whose program the user's PATH finds only in the working tree.
func (b *Build) adviceOnProgram(c Command) string {
	if len(c.Run) == 0 || runner.LookPath(c.Run[0], b.tools) != "" {
		return ""
	}
	todays := runner.LookPath(c.Run[0], os.Environ())
	if !b.builder.isTodays(filepath.Dir(todays)) {
		return ""
	}
	below, _ := filepath.Rel(b.builder.root, resolved(filepath.Dir(todays)))
	return fmt.Sprintf(`%s is today's; for the release's, add env = { PATH = "%s:$PATH" } to [decoder], `+
		"with a build if that must make it", todays, path.Join("{src}", filepath.ToSlash(below)))
}

// adviceOnHelpers is for a command that failed. It says how to bring along what a script of today's imports.
func (b *Build) adviceOnHelpers(c Command) string {
	copied := b.standIns(c)
	if len(copied) == 0 {
		return ""
	}
	name := strings.TrimPrefix(copied[0], "src/")
	helpers := strings.TrimSuffix(name, path.Base(name)) + "helper" + path.Ext(name)
	return fmt.Sprintf("the release lacks %s, so today's ran in its place; if that needs more of today's files, "+
		"list them in [decoder], as in overlay = [%q]", name, helpers)
}

// unstatedSearchPaths returns an entry for env for each search path that a control run gets only if the user states it.
func (b *Build) unstatedSearchPaths() (keys []string) {
	for _, variable := range notInControl {
		if folders := b.record.Libraries[variable]; len(folders) > 0 && b.decoder.Env[variable] == "" {
			keys = append(keys, fmt.Sprintf("%s = %q", variable, withPlaceholder(folders[0])))
		}
	}
	return keys
}

// withPlaceholder returns a path of a build as a command names it.
func withPlaceholder(name string) string {
	top, below, _ := strings.Cut(name, "/")
	return path.Join(map[string]string{"src": "{src}", "out": "{dir}"}[top], below)
}
