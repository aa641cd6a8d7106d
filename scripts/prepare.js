// npm runs this after it installs the dependencies, before it packs the project, and in its own clone of a git address.
const { npm_config_global, npm_config_install_links } = process.env;

// npm would link that clone to where the package must go, unpack into the link, and then delete the clone.
if (npm_config_global === 'true' && npm_config_install_links !== 'true' && /git-clone\w+$/.test(process.cwd())) {
  console.error('To install Muster globally from git, add --install-links to the command.');
  process.exit(1);
}
await import('./ready.js');
