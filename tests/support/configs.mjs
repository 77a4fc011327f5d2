// Configs that use much of their syntax, to be read whole and to be damaged.

export const YAML_CONFIG = `base: &base {lr: 3e-4, betas: [0.9, .inf], mask: 0x1F}
run:
  <<: *base
  name: 'a b' # A comment
  steps: !!python/tuple
  - 1_000
  - ~
  password: "a\\tb"
`;

/** As PyYAML dumps what Lightning was given. */
export const PYTHON_CONFIG = `
root: !!python/object/apply:pathlib.PosixPath [/, data, x]
act: !!python/name:torch.nn.ReLU ''
call: !!python/object/apply:os.getcwd []
args: !!python/object:argparse.Namespace {lr: 0.1}
net: !!python/object:my.Net {width: 3, _cache: 1}
dict: !!python/object/new:lightning.AttributeDict {dictitems: {a: 1}, state: {b: 2}}
rate: !!python/object/apply:numpy.core.multiarray.scalar
- !!python/object/apply:numpy.dtype {args: [f8, false, true], state: !!python/tuple [3, <]}
- !!binary mpmZmZmZuT8=
cfg: &top !!python/object:omegaconf.dictconfig.DictConfig
  _content:
    size: !!python/object:omegaconf.nodes.AnyNode {_parent: *top, _val: 8}
  _metadata: !!python/object:omegaconf.base.ContainerMetadata {key: null}
  _parent: null`;

export const SETTINGS = {
  net: { dropout: 0.5, layers: [64, { kind: "é" }], bias: null, deep: true },
  hub_token: "<HUB_TOKEN>",
  api_keys: ['a"b'],
  command: "run --token a https://u:p@h/?sig=1 Bearer b -----BEGIN PRIVATE KEY----- c",
};
