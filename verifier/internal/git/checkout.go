package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Checkout makes dir, which must be absent or empty, a fresh checkout of a commit.
//
// It is a repository of its own, with this one's tags, so that a build can run
// `git describe`. It borrows this one's objects and registers nothing here, so
// deleting dir is all the cleaning up. No hook, filter or setting of the user's
// applies. Files in Git LFS get their content. A submodule is checked out if the
// user's checkout has it with the needed commit, and is otherwise left empty.
func (r *Repo) Checkout(ctx context.Context, commit, dir string) error {
	files, err := r.Files(ctx, commit)
	if err != nil {
		return err
	}
	var blobs []string
	for _, f := range files {
		if f.Type != Submodule {
			blobs = append(blobs, f.ID)
		}
	}
	r.Prefetch(ctx, blobs)
	fresh, err := r.borrow(ctx, dir)
	if err != nil {
		return err
	}
	// Unlike checkout, read-tree fails when it cannot write a file.
	if _, err := fresh.run(ctx, nil, "-c", "core.attributesFile="+os.DevNull, "read-tree", "--reset", "-u", commit); err != nil {
		return err
	}
	if _, err := fresh.run(ctx, nil, "update-ref", "--no-deref", "HEAD", commit); err != nil {
		return err
	}
	large, err := fresh.run(ctx, nil, "ls-files", "-z", "--", ":(attr:filter=lfs)")
	if err != nil {
		return err
	}
	for _, name := range fields(large) {
		if err := r.Smudge(ctx, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	for _, f := range files {
		if f.Type == Submodule && r.Root != "" {
			if err := r.checkoutSubmodule(ctx, f, dir); err != nil {
				return err
			}
		}
	}
	return nil
}

// MakeFolder makes a folder below a checkout, unless a symlink there leads it outside.
func MakeFolder(checkout, below string) error {
	root, err := os.OpenRoot(checkout)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(below, 0o777); err != nil {
		return fmt.Errorf("its checkout cannot hold the folder %q: %w", below, err)
	}
	return nil
}

// initFresh starts an empty repository in dir, to which no settings of the user's apply.
func (r *Repo) initFresh(ctx context.Context, dir string) (*Repo, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if held, err := os.ReadDir(dir); err != nil || len(held) > 0 {
		return nil, fmt.Errorf("cannot check out into %q: it is no empty folder", dir)
	}
	env := slices.DeleteFunc(slices.Clone(r.env), func(v string) bool { return strings.HasPrefix(v, "GIT_CONFIG_") })
	fresh := &Repo{dir: dir, flags: overrides, env: append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1")}
	if _, err := fresh.run(ctx, nil, "init", "--quiet", "--template=", "--object-format="+r.format); err != nil {
		return nil, err
	}
	return fresh, nil
}

// borrow starts an empty repository in dir that sees r's objects and tags.
func (r *Repo) borrow(ctx context.Context, dir string) (*Repo, error) {
	fresh, err := r.initFresh(ctx, dir)
	if err != nil {
		return nil, err
	}
	tags, err := r.run(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags/")
	if err != nil {
		return nil, err
	}
	parts := map[string]string{
		"objects/info/alternates": filepath.ToSlash(filepath.Join(r.commonDir, "objects")) + "\n",
		"packed-refs":             tags,
	}
	if cut, err := os.ReadFile(filepath.Join(r.commonDir, "shallow")); err == nil {
		parts["shallow"] = string(cut)
	}
	for name, content := range parts {
		if err := os.WriteFile(filepath.Join(dir, ".git", name), []byte(content), 0o666); err != nil {
			return nil, err
		}
	}
	return fresh, nil
}

func (r *Repo) checkoutSubmodule(ctx context.Context, link Entry, dir string) error {
	sub, err := Open(ctx, filepath.Join(r.Root, link.Path))
	if err != nil {
		return ctx.Err()
	}
	defer sub.Close()
	if _, err := sub.Resolve(ctx, link.ID); err != nil || sub.SameAs(r) {
		return ctx.Err()
	}
	return sub.Checkout(ctx, link.ID, filepath.Join(dir, link.Path))
}
