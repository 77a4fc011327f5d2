export const LAUNCHER_HELP = `Serving a folder, with TensorBoard's flags (as --flag VALUE or --flag=VALUE):
  --logdir DIR                  The folder. The same as PATH, but it need not exist yet.
  --logdir_spec NAME:DIR,...    Several folders, each under a name.
  --host HOST, --bind_all       Where to listen: localhost by default, or every interface.
  --port PORT                   By default 6006 or the next free one. 0 is any free one.
  --path_prefix /PREFIX         Serve under that path.
  --auth auto|always|off        Who needs the token in the printed address. auto, the default, spares
                                your own user on this machine (Linux). Behind a proxy use always.
                                To choose the token, set TENSORLOUPE_TOKEN in the environment.
  --window_title TEXT           The title of the browser's tab.
  --purge_orphaned_data BOOL    Leave out the points that a restart replaced. Default: true.
  --reload_interval SECONDS     How often to look for new data. Default: 5. 0 or less reads once.
  --reload_multifile BOOL       With false, follow only the last event file of each run.
  --reload_multifile_inactive_secs SECONDS
                                Stop following a file that is unchanged for so long.
                                Default: -1, which is never. 0 follows only the last file.
  --max_reload_threads COUNT    How many workers read. Default: one for each core, up to 8.
  --samples_per_plugin scalars=500,images=0
                                Show a sample of each tag. 0, the default, shows every point.
  --inspect [--tag TAG]         Print the tags and steps of --logdir or --event_file FILE, and end.
  Flags for TensorBoard's loaders and logging, such as --load_fast, --reuse_port and --verbosity,
  change nothing.`;
