//go:build e2e

package bazel_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The cache also serves what this machine's disk cache holds, which spares each
// run a build of Go's standard library. No test result comes from there, since
// the tests have a variable in their environment that is new on each run.
const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log access.log;
  client_body_temp_path tmp;
  proxy_temp_path tmp;
  fastcgi_temp_path tmp;
  uwsgi_temp_path tmp;
  scgi_temp_path tmp;
  server {
    listen %s;
    root store;
    dav_methods PUT;
    create_full_put_path on;
    client_max_body_size 1g;
    log_not_found off;
    error_page 404 = @disk;
    location @disk {
      root %q;
      rewrite ^/(ac|cas)/(..)(.*)$ /$1/$2/$2$3 break;
    }
  }
}
`

// cache is a remote cache: a real nginx on loopback.
type cache struct{ url, dir string }

func startCache(t *testing.T) cache {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().String()
	require.NoError(t, listener.Close())
	home, err := os.UserHomeDir()
	require.NoError(t, err)

	c := cache{url: "http://" + address, dir: t.TempDir()}
	config := fmt.Sprintf(nginxConfig, address, filepath.Join(home, ".cache/icecore/bazel-disk"))
	require.NoError(t, os.WriteFile(filepath.Join(c.dir, "nginx.conf"), []byte(config), 0o666))
	nginx := exec.Command("nginx", "-p", c.dir, "-c", "nginx.conf", "-e", "stderr")
	nginx.Stderr = os.Stderr
	require.NoError(t, nginx.Start())
	t.Cleanup(func() {
		_ = nginx.Process.Kill()
		_ = nginx.Wait()
	})
	require.Eventually(t, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}, 30*time.Second, 20*time.Millisecond, "nginx did not start")
	return c
}

// writes counts the uploads so far.
func (c cache) writes(t *testing.T) int {
	log, err := os.ReadFile(filepath.Join(c.dir, "access.log"))
	require.NoError(t, err)
	return strings.Count(string(log), `"PUT /`)
}
