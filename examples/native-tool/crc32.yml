# zlib's crc32 as a tool, with no C written:
#   dshc --patch crc32.yml call crc32 '{"data": "hello"}'
- insert:
    - id: crc32
      name: native-tools
      config:
        description: The CRC-32 checksum of a text.
        library: libz.so.1
        symbol: crc32
        signature:
          returns: ulong
          parameters:
            - {name: crc, type: ulong, value: 0}
            - {name: data, type: bytes}
            - {name: length, type: uint, length_of: data}
        example:
          arguments: {data: "123456789"}
          expect: {result: 3421780262}
        risk: read
