lockfileVersion: '9.0'

settings:
  autoInstallPeers: true
  excludeLinksFromLockfile: false

importers:

  .:
    dependencies:
      '@extism/extism':
        specifier: 1.0.3
        version: 1.0.3
      '@msgpack/msgpack':
        specifier: 3.1.3
        version: 3.1.3

packages:

  '@extism/extism@1.0.3':
    resolution: {integrity: sha512-kHwJwNP19c2q6tN2VYez/Bvv/mvx5J+UEyVbHJKAQ8+l9Z+MJ7TTjBw/GwDQcieXlLtPDNphugeH8ChKKfVtQg==}

  '@msgpack/msgpack@3.1.3':
    resolution: {integrity: sha512-47XIizs9XZXvuJgoaJUIE2lFoID8ugvc0jzSHP+Ptfk8nTbnR8g788wv48N03Kx0UkAv559HWRQ3yzOgzlRNUA==}
    engines: {node: '>= 18'}

snapshots:

  '@extism/extism@1.0.3': {}

  '@msgpack/msgpack@3.1.3': {}
