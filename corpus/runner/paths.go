package runner

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// This file keeps icecore's temporary paths, which differ on every run, out of results.

// tempEnv puts a program's own temporary files where they are removed after it.
func tempEnv(scratch string) []string {
	return []string{"TMPDIR=" + scratch, "TMP=" + scratch, "TEMP=" + scratch}
}

// workerTemp matches a worker's temporary folder, once the scratch folder has been replaced.
var workerTemp = regexp.MustCompile(`\{tmp\}[\\/]+w\d{9}`)

// newWorkerTemp makes a temporary folder for one worker, so that no state reaches it from another.
func (r *Runner) newWorkerTemp() (string, error) {
	dir := filepath.Join(r.scratch, fmt.Sprintf("w%09d", r.copies.Add(1)))
	return dir, os.Mkdir(dir, 0o700)
}

// tidy makes a message the same on every run and machine.
func (r *Runner) tidy(message string, private *privateCopy) string {
	if message == "" {
		return ""
	}
	if private.dir != "" {
		message = r.replacePaths(message, private.path(), private.fixture.Name, private.dir, "{tmp}")
	}
	message = workerTemp.ReplaceAllLiteralString(r.scrub.Replace(message), "{tmp}")
	return strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(message, "\r\n", "\n"), "\ufffd"))
}

// withoutTempPaths leaves only the file's name of the private copy's path, and puts
// placeholders for the runner's other folders. It changes nothing else.
func (r *Runner) withoutTempPaths(value []byte, private *privateCopy) []byte {
	if !bytes.Contains(value, []byte(filepath.Base(r.scratch))) && !bytes.Contains(value, []byte(r.buildDir)) {
		return value
	}
	pairs := []string{r.buildDir, "{dir}", r.scratch, "{tmp}"}
	if private.dir != "" {
		pairs = append([]string{private.dir + string(filepath.Separator), "", private.dir, "{tmp}"}, pairs...)
	}
	return workerTemp.ReplaceAllLiteral([]byte(r.replacePaths(string(value), pairs...)), []byte("{tmp}"))
}

// replacePaths takes pairs of an absolute path and its replacement. It also finds a path
// that is relative to the program's folder, has forward slashes, or has JSON's escapes.
func (r *Runner) replacePaths(text string, pairs ...string) string {
	workDir, _ := filepath.EvalSymlinks(r.config.WorkDir)
	var all []string
	for i := 0; i < len(pairs); i += 2 {
		forms := []string{pairs[i]}
		if relative, err := filepath.Rel(workDir, pairs[i]); err == nil && strings.Contains(relative, filepath.Base(r.scratch)) {
			forms = append(forms, relative+pairs[i][len(filepath.Clean(pairs[i])):])
		}
		for _, form := range forms {
			for _, separator := range []string{`/`, `\/`, `\`, `\\`} {
				all = append(all, strings.ReplaceAll(filepath.ToSlash(form), "/", separator), pairs[i+1])
			}
		}
	}
	return strings.NewReplacer(all...).Replace(text)
}
