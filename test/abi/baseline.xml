<abi-corpus version='2.1'>
  <elf-variable-symbols>
    <elf-symbol name='abi_dsh_access' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_agent_hooks_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_agent_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_approvals_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_asks_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_attendant_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_audit_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_buf' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_call' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_cancel' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_child' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_command_fallback_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_command_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_commands_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_credentials_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_ctx' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_delivery' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_error' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_event' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_exit' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_find' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_call' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_change' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_changes' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_checkout' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_controls' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_layers' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_leaf' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_move' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_moves' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_process' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_side' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_snapshot' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_store' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_survey' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_swap' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_git_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_grant_source_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_grants_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_history_cursor' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_hook' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_hooks' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_host_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_http_guarded_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_http_request' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_http_response' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_http_route_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_http_site_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_http_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_image_limits' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_images_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_invocation' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_knowledge_query' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_knowledge_source_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_launch_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_live_listener_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_live_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_llm_blocks_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_llm_provider_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_llm_request' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_llm_stream' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_llm_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_lull_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_machine_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_machine_watcher' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_main_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_masking_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_mcp_servers_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_model' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_moments_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_names' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_notice_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_op' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_override_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_panel_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_permissions_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_plugin' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_prices_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_process_output' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_process_spec' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_process_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_prompt_part_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_prompt_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_reach_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_risk' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_sandbox_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_secret_reader_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_secret_source_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_session' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_session_listener_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_sessions_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_setups_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_spaces_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_str' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_subagents_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_text_filter_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_text_source' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_tool' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_tool_batch' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_tool_face_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_tool_hooks' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_tool_request' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_tool_source_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_tools_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_transcript_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_turn' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_verdict' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_view_limits' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_dsh_view_v1' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='types.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1280' id='96a7173e'>
      <subrange length='160' type-id='f0981eeb' id='d20f9a26'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='128' id='ac1fa8c0'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='16000' id='8e38acd7'>
      <subrange length='2000' type-id='f0981eeb' id='f1d2158f'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='384' id='36d7f119'>
      <subrange length='48' type-id='f0981eeb' id='8f6d2a81'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='640' id='aa5ff375'>
      <subrange length='80' type-id='f0981eeb' id='b4129fbd'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='80f4b756' size-in-bits='128' id='35e20666'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='954e5539' size-in-bits='256' id='2046a430'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef'/>
    </array-type-def>
    <enum-decl name='dsh_access' id='6c0a7672'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSH_ACCESS_READ' value='0'/>
      <enumerator name='DSH_ACCESS_WRITE' value='1'/>
    </enum-decl>
    <enum-decl name='dsh_delivery' id='6acf2ee8'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSH_QUEUE' value='0'/>
      <enumerator name='DSH_STEER' value='1'/>
      <enumerator name='DSH_INJECT' value='2'/>
    </enum-decl>
    <enum-decl name='dsh_find' id='f78b9cfb'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSH_FIND_REPOSITORY' value='0'/>
      <enumerator name='DSH_FIND_GIT_LINK' value='1'/>
      <enumerator name='DSH_FIND_SOCKET' value='2'/>
      <enumerator name='DSH_FIND_ENV_FILE' value='3'/>
    </enum-decl>
    <enum-decl name='dsh_git_side' id='8e8dfd86'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSH_GIT_BEFORE' value='0'/>
      <enumerator name='DSH_GIT_AFTER' value='1'/>
    </enum-decl>
    <enum-decl name='dsh_risk' id='e22dd123'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSH_RISK_UNDECLARED' value='0'/>
      <enumerator name='DSH_RISK_READ' value='1'/>
      <enumerator name='DSH_RISK_WRITE' value='2'/>
      <enumerator name='DSH_RISK_EXECUTE' value='3'/>
    </enum-decl>
    <enum-decl name='dsh_text_source' id='34b6a8ed'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSH_TEXT_MESSAGE' value='0'/>
      <enumerator name='DSH_TEXT_RESULT' value='1'/>
      <enumerator name='DSH_TEXT_ARGUMENTS' value='2'/>
    </enum-decl>
    <enum-decl name='dsh_verdict' id='a69be9c9'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='DSH_ABSTAIN' value='0'/>
      <enumerator name='DSH_ALLOW' value='1'/>
      <enumerator name='DSH_ASK' value='2'/>
      <enumerator name='DSH_ASK_PERSON' value='3'/>
      <enumerator name='DSH_DENY' value='4'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='dsh_agent_hooks_v1' size-in-bits='448' is-struct='yes' visibility='default' id='aa29ef63'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='expand' type-id='f8b41f33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='max_steps' type-id='5160e657' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='before_request' type-id='75bf7dc9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='request_failed' type-id='6e6b5f83' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='stopping' type-id='4adf6056' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='state_changed' type-id='19b47059' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='ended' type-id='6e6b5f83' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_agent_v1' size-in-bits='384' is-struct='yes' visibility='default' id='589ed01a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='send' type-id='4febadd5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cancel' type-id='cd9b95ce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='running' type-id='cd9b95ce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='wait' type-id='e660ba7a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='inbox' type-id='b63c754e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='edit_inbox' type-id='5839158c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_approvals_v1' size-in-bits='64' is-struct='yes' visibility='default' id='db84ceb1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='approve' type-id='d57ebd60' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_asks_v1' size-in-bits='192' is-struct='yes' visibility='default' id='897faf5d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ask' type-id='c80788ed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='answer' type-id='988515f4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pending' type-id='55c1f71c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_attendant_v1' size-in-bits='128' is-struct='yes' visibility='default' id='cc6aaf6e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='asked' type-id='5e75393d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='resolved' type-id='77902c0c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_audit_v1' size-in-bits='64' is-struct='yes' visibility='default' id='7a917180'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='forward' type-id='a0659e82' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_buf' size-in-bits='192' is-struct='yes' visibility='default' id='a202905a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='' type-id='ac5ab595' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cap' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_call' size-in-bits='896' is-struct='yes' visibility='default' id='c282ae71'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tool' type-id='3a24d944' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='args' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='session' type-id='daefb4c7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='root' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='caller' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='cancel' type-id='fd9d7d03' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='decide' type-id='1477833e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='claim' type-id='119f03a2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='in_scope' type-id='8fb84485' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='scope' type-id='a5308552' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='annotate' type-id='7b4ea088' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='report' type-id='696878e9' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_cancel' size-in-bits='384' is-struct='yes' visibility='default' id='ed5164c3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='fired' type-id='cc5b0e74' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='timed_out' type-id='cc5b0e74' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fd' type-id='b160ad59' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fire' type-id='75edacfe' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='child' type-id='5e42079f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='release' type-id='75edacfe' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_child' size-in-bits='384' is-struct='yes' visibility='default' id='92be7ac5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='in' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='out' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='err' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='ended' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='write' type-id='fd21f4f4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='read' type-id='b958419a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='finish' type-id='d18f0c55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='release' type-id='4ee09458' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_command_fallback_v1' size-in-bits='64' is-struct='yes' visibility='default' id='cb8dc5e3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='run_line' type-id='9d5fa74d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_command_v1' size-in-bits='512' is-struct='yes' visibility='default' id='8954641e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='summary' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='args_schema' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='positional' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='short_options' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='run' type-id='109fe258' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='render' type-id='eb8297a8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_commands_v1' size-in-bits='192' is-struct='yes' visibility='default' id='9607bc2d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='list' type-id='99c95268' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='run' type-id='5169c013' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='run_line' type-id='5169c013' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_credentials_v1' size-in-bits='256' is-struct='yes' visibility='default' id='5e138c87'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='resolve' type-id='5de37620' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='source' type-id='75b847fd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='set' type-id='3db68a3e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='remove' type-id='71274899' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_ctx' size-in-bits='1024' is-struct='yes' visibility='default' id='1b80e3e6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='row' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='home' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='lib_dir' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data_dir' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='layer_dir' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='critical' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='328'>
        <var-decl name='locked' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='stopping' type-id='fd9d7d03' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='service' type-id='3faf687c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='provide' type-id='db9b671e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='defer' type-id='2c98a7c2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='add_hook' type-id='ca602e46' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='remove_hook' type-id='8e3a93d3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='hooks' type-id='6cd171af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='config' type-id='e0791d9a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='edit_settings' type-id='f4d4f9ae' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='notice' type-id='826ca32c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_error' size-in-bits='16384' is-struct='yes' visibility='default' id='e8426159'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='code' type-id='36d7f119' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='message' type-id='8e38acd7' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_event' size-in-bits='448' is-struct='yes' visibility='default' id='e52ffbe7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='seq' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='line' type-id='031869eb' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_exit' size-in-bits='96' is-struct='yes' visibility='default' id='dc26c6ad'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='code' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='signal' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='timed_out' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='72'>
        <var-decl name='truncated' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='80'>
        <var-decl name='survivors' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_call' size-in-bits='448' is-struct='yes' visibility='default' id='03862b64'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='args' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='input' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='index' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='env' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='max_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_change' size-in-bits='320' is-struct='yes' visibility='default' id='a70e6a94'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='before' type-id='954e5539' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='after' type-id='954e5539' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_changes' size-in-bits='192' is-struct='yes' visibility='default' id='e2b249a5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='93e1a032' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='len' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cap' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_checkout' size-in-bits='1472' is-struct='yes' visibility='default' id='da531ed0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='op' type-id='87e23de0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='top' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='git_dir' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='common_dir' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='hooks_dir' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='start' type-id='97c88e9b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='config' type-id='7c881b7a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='run_filters_in' type-id='8af017df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='sibling' type-id='8926ad9e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='head' type-id='023606f0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='check_idle' type-id='417bcc30' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='image' type-id='e0cce509' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='store' type-id='dda16c95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='survey' type-id='0395771a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='scan' type-id='e52da2f4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='read_index' type-id='9e7b725f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='lock_index' type-id='8af017df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='install_index' type-id='417bcc30' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='unlock_index' type-id='8af017df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='swap' type-id='472bf0f2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='check_swap' type-id='b01047b6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='remove_stage' type-id='359894c6' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_controls' size-in-bits='192' is-struct='yes' visibility='default' id='2fb129be'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='git_dirs' type-id='ca25fe1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='hooks' type-id='ca25fe1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='files' type-id='ca25fe1f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_layers' size-in-bits='192' is-struct='yes' visibility='default' id='c2f2da66'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='head' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='files' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_leaf' size-in-bits='128' is-struct='yes' visibility='default' id='65d534bc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='mode' type-id='f0981eec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_move' size-in-bits='512' is-struct='yes' visibility='default' id='a41eaad1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='images' type-id='2046a430' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='slots' type-id='35e20666' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='lossy' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_moves' size-in-bits='192' is-struct='yes' visibility='default' id='fe469d06'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='681145b9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='len' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cap' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_process' size-in-bits='384' is-struct='yes' visibility='default' id='c4c6f059'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='op' type-id='87e23de0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='child' type-id='9c0732b5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='out' type-id='3b6ae2b8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='err' type-id='3b6ae2b8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='code' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='truncated' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='finish' type-id='de70007d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_snapshot' size-in-bits='832' is-struct='yes' visibility='default' id='9888bb70'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='store' type-id='b6fdeca5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='checkout' type-id='93774db6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='head' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ref' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='trees' type-id='b5fc637b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='nested' type-id='ca25fe1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='watched' type-id='4dceb1a5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='end' type-id='b18b5d34' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='flags' type-id='290ede33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='check_current' type-id='60bb888c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='draft_index' type-id='53afa442' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_store' size-in-bits='832' is-struct='yes' visibility='default' id='f488f215'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='op' type-id='87e23de0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='empty' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='conflicts' type-id='ca25fe1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='tree_of' type-id='a1dd7380' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='blob' type-id='23482c84' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='add_blob' type-id='8ca723ba' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='write' type-id='67f3e411' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='find' type-id='87ad4cd2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='diff' type-id='b6e61270' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='patch' type-id='5869943d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='take' type-id='b9bf965e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='merge' type-id='26bb9496' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='marked' type-id='135f73af' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_survey' size-in-bits='512' is-struct='yes' visibility='default' id='d73f1c12'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='head' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ref' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='staged' type-id='4dceb1a5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='unstaged' type-id='4dceb1a5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='nested' type-id='ca25fe1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='ignored' type-id='ca25fe1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='unmerged' type-id='ca25fe1f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='end' type-id='16cadeae' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_swap' size-in-bits='512' is-struct='yes' visibility='default' id='b938370f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='top' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='stage' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='moves' type-id='4d0819cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='build' type-id='4317a264' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='adopt' type-id='774dd20c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='add_folder' type-id='17e3883e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='journal' type-id='678c46b8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='run' type-id='eac1c796' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='settle' type-id='2e174025' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_git_v1' size-in-bits='192' is-struct='yes' visibility='default' id='23b29005'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='at' type-id='625aaeec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='open' type-id='625aaeec' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='controls' type-id='014714be' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_grant_source_v1' size-in-bits='64' is-struct='yes' visibility='default' id='d6f16625'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='list' type-id='363398fa' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_grants_v1' size-in-bits='64' is-struct='yes' visibility='default' id='b4385a46'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='request' type-id='07bc79e8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_history_cursor' size-in-bits='128' is-struct='yes' visibility='default' id='5c294fea'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='rewrites' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_hook' size-in-bits='320' is-struct='yes' visibility='default' id='dc4ae1d2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='table' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='key' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='row' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='stopping' type-id='fd9d7d03' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_hooks' size-in-bits='192' is-struct='yes' visibility='default' id='6ae13073'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='items' type-id='7818e663' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='release' type-id='22dc1a66' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_host_v1' size-in-bits='192' is-struct='yes' visibility='default' id='e3c7d1a1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='describe' type-id='74443f64' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='files' type-id='74443f64' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='reload' type-id='27aa4565' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_http_guarded_v1' size-in-bits='64' is-struct='yes' visibility='default' id='f3eb91ca'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='send' type-id='ce1f9a7a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_http_request' size-in-bits='704' is-struct='yes' visibility='default' id='1b399f4b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='method' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='url' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='headers' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='body' type-id='55a257c3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='body_pieces' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='timeout_ms' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='max_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='cancel' type-id='fd9d7d03' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='on_data' type-id='d329d3b5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='on_wait' type-id='5f4dbbf9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_http_response' size-in-bits='448' is-struct='yes' visibility='default' id='2353f549'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='status' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='sent' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='headers' type-id='bd1953d1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='body' type-id='bd1953d1' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_http_route_v1' size-in-bits='128' is-struct='yes' visibility='default' id='1341d649'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='proxy' type-id='5fdd903d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='authorities' type-id='b0001c92' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_http_site_v1' size-in-bits='64' is-struct='yes' visibility='default' id='bb727e4b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='serve' type-id='430c2112' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_http_v1' size-in-bits='128' is-struct='yes' visibility='default' id='8789ec13'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='send' type-id='a4d81e6f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='check_url' type-id='0ac797c9' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_image_limits' size-in-bits='128' is-struct='yes' visibility='default' id='e8a31f33'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='max_side' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='max_bytes' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_images_v1' size-in-bits='128' is-struct='yes' visibility='default' id='b7d7cb45'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='fit' type-id='88b126e3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='keep' type-id='82f0d7c5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_invocation' size-in-bits='512' is-struct='yes' visibility='default' id='058ecc9b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='args' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='session' type-id='daefb4c7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cwd' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='cancel' type-id='fd9d7d03' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='in_shell' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='328'>
        <var-decl name='wants_json' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='exit_code' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='progress' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='progress_data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_knowledge_query' size-in-bits='192' is-struct='yes' visibility='default' id='336853f0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='words' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='limit' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='call' type-id='a3b34199' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_knowledge_source_v1' size-in-bits='64' is-struct='yes' visibility='default' id='43446adf'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='search' type-id='10774412' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_launch_v1' size-in-bits='64' is-struct='yes' visibility='default' id='93884eca'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='default_command' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_live_listener_v1' size-in-bits='64' is-struct='yes' visibility='default' id='b73bab70'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='show' type-id='166038a0' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_live_v1' size-in-bits='128' is-struct='yes' visibility='default' id='05061f01'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='wanted' type-id='e3584be1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='show' type-id='6b8fcd24' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_llm_blocks_v1' size-in-bits='64' is-struct='yes' visibility='default' id='b89703ed'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='end' type-id='e5f0a2af' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_llm_provider_v1' size-in-bits='256' is-struct='yes' visibility='default' id='f963e20c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='describe' type-id='e844f024' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='models' type-id='326ae16b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='encode' type-id='4e4b591b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='stream' type-id='a4593c47' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_llm_request' size-in-bits='832' is-struct='yes' visibility='default' id='10f6126a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='model' type-id='a9387ad9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='system' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='tools' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='messages' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='max_tokens' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='session' type-id='daefb4c7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='turn' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='step' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='cancel' type-id='fd9d7d03' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='once' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_llm_stream' size-in-bits='448' is-struct='yes' visibility='default' id='6a432add'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='text' type-id='997bc859' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='reasoning' type-id='997bc859' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='call' type-id='e28624cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='usage' type-id='997bc859' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='cut_off' type-id='0aa1a3c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='retry' type-id='81fb6bc3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='flush' type-id='13c2bc63' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_llm_v1' size-in-bits='192' is-struct='yes' visibility='default' id='ebb4de50'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='select' type-id='44a9d4a5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='encode' type-id='c2666129' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='complete' type-id='2c012496' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_lull_v1' size-in-bits='128' is-struct='yes' visibility='default' id='5d29d316'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='model_thinks' type-id='4763fb24' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='person_types' type-id='0def5fd4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_machine_v1' size-in-bits='64' is-struct='yes' visibility='default' id='b3e54792'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='start' type-id='b1df5cf5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_machine_watcher' size-in-bits='192' is-struct='yes' visibility='default' id='b09f1bed'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='admits' type-id='5b46628f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='note' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_main_v1' size-in-bits='64' is-struct='yes' visibility='default' id='4031b110'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='run' type-id='c4df3b7f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_masking_v1' size-in-bits='64' is-struct='yes' visibility='default' id='b96d8ef9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='add' type-id='221f63db' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_mcp_servers_v1' size-in-bits='128' is-struct='yes' visibility='default' id='af6bec2c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='add' type-id='3ca23eed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='remove' type-id='0a3c53be' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_model' size-in-bits='2880' is-struct='yes' visibility='default' id='230e75e2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='provider' type-id='aa5ff375' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='id' type-id='96a7173e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='effort' type-id='ac1fa8c0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='encoding' type-id='aa5ff375' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2688'>
        <var-decl name='context_window' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2752'>
        <var-decl name='max_tokens' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2816'>
        <var-decl name='stand_in' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_moments_v1' size-in-bits='128' is-struct='yes' visibility='default' id='b46bb696'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='compacting' type-id='c1550e0b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='asking' type-id='166038a0' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_names' size-in-bits='192' is-struct='yes' visibility='default' id='4ada6407'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='7d3cd834' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='len' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cap' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_notice_v1' size-in-bits='64' is-struct='yes' visibility='default' id='56c32e77'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='show' type-id='31b644f6' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_op' size-in-bits='448' is-struct='yes' visibility='default' id='559e7f42'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ctx' type-id='196f90bc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cancel' type-id='fd9d7d03' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='err' type-id='fd0c5e01' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='lock' type-id='95e97e5e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='scratch' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='own' type-id='d62df004' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='copy' type-id='199a96bb' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_override_v1' size-in-bits='128' is-struct='yes' visibility='default' id='67c4289b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='source' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_panel_v1' size-in-bits='128' is-struct='yes' visibility='default' id='ffce39f3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='title' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='items' type-id='8f1722d1' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_permissions_v1' size-in-bits='64' is-struct='yes' visibility='default' id='3c7a98fd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='preset' type-id='19b6dee1' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_plugin' size-in-bits='640' is-struct='yes' visibility='default' id='6736be92'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='abi_revision' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='version' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='summary' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='provides' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='needs' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='uses' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='config_schema' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='critical' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='520'>
        <var-decl name='resident' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='start' type-id='53a55938' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_prices_v1' size-in-bits='64' is-struct='yes' visibility='default' id='d2d0ec45'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='write_cost' type-id='adc428af' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_process_output' size-in-bits='576' is-struct='yes' visibility='default' id='9a8f1d6a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='max_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='out' type-id='bd1953d1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='err' type-id='bd1953d1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='exit' type-id='eec991dc' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_process_spec' size-in-bits='512' is-struct='yes' visibility='default' id='5875d750'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='argv' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='env' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='cwd' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fds' type-id='6d60f45d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='fd_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='timeout_ms' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='wrapper' type-id='13956559' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_process_v1' size-in-bits='256' is-struct='yes' visibility='default' id='4d73b1f6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='start' type-id='0f229038' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='run' type-id='44d48503' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='find' type-id='29e78ac2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='environment' type-id='1d72759b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_prompt_part_v1' size-in-bits='64' is-struct='yes' visibility='default' id='bee5eaff'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='write' type-id='8f1722d1' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_prompt_v1' size-in-bits='128' is-struct='yes' visibility='default' id='bafa00d5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='system' type-id='ccdd2053' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='update_context' type-id='13a2e61e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_reach_v1' size-in-bits='384' is-struct='yes' visibility='default' id='fc1dc190'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='files' type-id='edb977ad' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='describe' type-id='aebd9b34' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='is_guarded' type-id='20a2b944' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='survey' type-id='c9361ad6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='saved' type-id='eb3792bf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='save' type-id='f5c7c12c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_sandbox_v1' size-in-bits='128' is-struct='yes' visibility='default' id='53f36314'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='strength' type-id='67a68b74' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='start' type-id='9d066e09' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_secret_reader_v1' size-in-bits='128' is-struct='yes' visibility='default' id='6d41f703'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='wants' type-id='5b46628f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='read' type-id='119786bb' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_secret_source_v1' size-in-bits='64' is-struct='yes' visibility='default' id='17d68899'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='collect' type-id='112e8804' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_session' size-in-bits='1216' is-struct='yes' visibility='default' id='0367dfdf'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='header' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='append' type-id='a2697f77' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='append_message' type-id='861fe991' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='sync' type-id='b6bcf17b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='repair' type-id='b6bcf17b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='next_seq' type-id='5d22fd5b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='read' type-id='ba407467' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='history' type-id='c859b828' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='latest' type-id='fedb8517' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='follow' type-id='b6bcf17b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='root' type-id='e26338a3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='set_root' type-id='09412f7d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='retain' type-id='8a7a8126' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='release' type-id='2773d80e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='owner' type-id='8a7a8126' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='set_owner' type-id='3a75f2b8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_session_listener_v1' size-in-bits='128' is-struct='yes' visibility='default' id='c13129e8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='event' type-id='e27fa59f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='closed' type-id='d284aca0' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_sessions_v1' size-in-bits='384' is-struct='yes' visibility='default' id='7cb2fb6c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='create' type-id='229a82ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='open' type-id='43f336e5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fork' type-id='82a951c0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='list' type-id='1540df77' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='newest' type-id='56a6b9ca' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='remove' type-id='9a2fdf92' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_setups_v1' size-in-bits='64' is-struct='yes' visibility='default' id='f3b415d1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='current' type-id='292ddc6a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_spaces_v1' size-in-bits='256' is-struct='yes' visibility='default' id='7b2033be'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='resolve' type-id='90c9f225' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='open' type-id='57027dda' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='check' type-id='29de9bd4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='protected_paths' type-id='97d6e6cb' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_str' size-in-bits='128' is-struct='yes' visibility='default' id='f178d608'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ptr' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='len' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_subagents_v1' size-in-bits='128' is-struct='yes' visibility='default' id='5c6dec51'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='start' type-id='2d244dda' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='wait' type-id='eb5a1d3d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_text_filter_v1' size-in-bits='64' is-struct='yes' visibility='default' id='3f85af0b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='filter' type-id='3df45612' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_tool' size-in-bits='704' is-struct='yes' visibility='default' id='caf78d9f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='description' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='input_schema' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='output_schema' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='risk' type-id='d226e29f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='timeout_ms' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='prepare' type-id='7b61105f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='preview' type-id='116bcdda' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='run' type-id='116bcdda' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='render' type-id='eb8297a8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='available' type-id='9b36adda' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_tool_batch' size-in-bits='512' is-struct='yes' visibility='default' id='35042458'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='calls' type-id='b71eb8c9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='session' type-id='daefb4c7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='root' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='caller' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='turn' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='step' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='cancel' type-id='fd9d7d03' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_tool_face_v1' size-in-bits='320' is-struct='yes' visibility='default' id='665db62f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='tool' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='title' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='subject' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='describe' type-id='795fc472' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_tool_hooks' size-in-bits='512' is-struct='yes' visibility='default' id='236be284'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='offers' type-id='33ab33f3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pre_execute' type-id='ffbaf56e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='guard' type-id='ffbaf56e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='check_resource' type-id='69fcd342' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='list_scope' type-id='d2294eae' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='intent' type-id='7b61105f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='filter_result' type-id='b30e32d5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='outcome' type-id='ffbaf56e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_tool_request' size-in-bits='17024' is-struct='yes' visibility='default' id='62fff5c1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='args' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='value' type-id='bd1953d1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='text' type-id='bd1953d1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='error' type-id='57a8027a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_tool_source_v1' size-in-bits='128' is-struct='yes' visibility='default' id='e43d213b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='begin' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='wait' type-id='a7445106' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_tools_v1' size-in-bits='512' is-struct='yes' visibility='default' id='7e3bbeac'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='add' type-id='6609e4ab' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='remove' type-id='96ccb760' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='add_hooks' type-id='c309f880' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='discover' type-id='5bfb41f2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='offered' type-id='ae3acea7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='list' type-id='6ff98771' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='run' type-id='f464d811' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='explain' type-id='427aefb8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_transcript_v1' size-in-bits='256' is-struct='yes' visibility='default' id='e3dda285'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='entry' type-id='d6a30241' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='page' type-id='9524e3fc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='summary' type-id='539b147e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='stats' type-id='6da242a7' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_turn' size-in-bits='640' is-struct='yes' visibility='default' id='3d29c232'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='session' type-id='daefb4c7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='turn' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='step' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='model' type-id='a9387ad9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='system' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='tools' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='cancel' type-id='fd9d7d03' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='tokens' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_view_limits' size-in-bits='128' is-struct='yes' visibility='default' id='b6d525bd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='blocks' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='dsh_view_v1' size-in-bits='320' is-struct='yes' visibility='default' id='c33a2e80'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='page' type-id='51fb8ad1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='whole' type-id='09d39c1d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='watch' type-id='ff3c7884' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='watch_briefly' type-id='837d41ce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='unwatch' type-id='561a3205' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f72'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='ptr' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='len' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='dsh_access' type-id='6c0a7672' id='89c91586'/>
    <typedef-decl name='dsh_agent_hooks_v1' type-id='aa29ef63' id='e989f2ba'/>
    <typedef-decl name='dsh_agent_v1' type-id='589ed01a' id='69c1b6bb'/>
    <typedef-decl name='dsh_approvals_v1' type-id='db84ceb1' id='31336f04'/>
    <typedef-decl name='dsh_asks_v1' type-id='897faf5d' id='befca856'/>
    <typedef-decl name='dsh_attendant_v1' type-id='cc6aaf6e' id='cc158e2b'/>
    <typedef-decl name='dsh_audit_send' type-id='88d37d11' id='3e080da2'/>
    <typedef-decl name='dsh_audit_v1' type-id='7a917180' id='0d66831d'/>
    <typedef-decl name='dsh_buf' type-id='a202905a' id='bd1953d1'/>
    <typedef-decl name='dsh_call' type-id='c282ae71' id='a9846c6c'/>
    <typedef-decl name='dsh_cancel' type-id='ed5164c3' id='8d773c0e'/>
    <typedef-decl name='dsh_child' type-id='92be7ac5' id='6812553a'/>
    <typedef-decl name='dsh_command_fallback_v1' type-id='cb8dc5e3' id='a840d01c'/>
    <typedef-decl name='dsh_command_v1' type-id='8954641e' id='ff04e05b'/>
    <typedef-decl name='dsh_commands_v1' type-id='9607bc2d' id='32380156'/>
    <typedef-decl name='dsh_credentials_v1' type-id='5e138c87' id='37db65ce'/>
    <typedef-decl name='dsh_ctx' type-id='1b80e3e6' id='2f9ae0c9'/>
    <typedef-decl name='dsh_delivery' type-id='6acf2ee8' id='56cd351c'/>
    <typedef-decl name='dsh_error' type-id='e8426159' id='57a8027a'/>
    <typedef-decl name='dsh_event' type-id='e52ffbe7' id='15bdf544'/>
    <typedef-decl name='dsh_event_visit' type-id='e2ba26ec' id='0ec5f2d0'/>
    <typedef-decl name='dsh_exit' type-id='dc26c6ad' id='eec991dc'/>
    <typedef-decl name='dsh_find' type-id='f78b9cfb' id='3859f77f'/>
    <typedef-decl name='dsh_find_visit' type-id='d40d2557' id='9e119e2b'/>
    <typedef-decl name='dsh_git_call' type-id='03862b64' id='128c3715'/>
    <typedef-decl name='dsh_git_change' type-id='a70e6a94' id='42d51f11'/>
    <typedef-decl name='dsh_git_changes' type-id='e2b249a5' id='97806746'/>
    <typedef-decl name='dsh_git_checkout' type-id='da531ed0' id='3d035ae5'/>
    <typedef-decl name='dsh_git_controls' type-id='2fb129be' id='01623b4b'/>
    <typedef-decl name='dsh_git_layers' type-id='c2f2da66' id='b5fc637b'/>
    <typedef-decl name='dsh_git_leaf' type-id='65d534bc' id='954e5539'/>
    <typedef-decl name='dsh_git_move' type-id='a41eaad1' id='675da490'/>
    <typedef-decl name='dsh_git_moves' type-id='fe469d06' id='9b6a9159'/>
    <typedef-decl name='dsh_git_process' type-id='c4c6f059' id='da96a2be'/>
    <typedef-decl name='dsh_git_side' type-id='8e8dfd86' id='18d4e8da'/>
    <typedef-decl name='dsh_git_snapshot' type-id='9888bb70' id='10582311'/>
    <typedef-decl name='dsh_git_store' type-id='f488f215' id='6a33eaaa'/>
    <typedef-decl name='dsh_git_survey' type-id='d73f1c12' id='e8f20beb'/>
    <typedef-decl name='dsh_git_swap' type-id='b938370f' id='d46c39e2'/>
    <typedef-decl name='dsh_git_v1' type-id='23b29005' id='9ebc9ebc'/>
    <typedef-decl name='dsh_grant_source_v1' type-id='d6f16625' id='3d31cb76'/>
    <typedef-decl name='dsh_grants_v1' type-id='b4385a46' id='a5346ce5'/>
    <typedef-decl name='dsh_history_cursor' type-id='5c294fea' id='c21ac5b3'/>
    <typedef-decl name='dsh_hook' type-id='dc4ae1d2' id='ce9b000b'/>
    <typedef-decl name='dsh_hooks' type-id='6ae13073' id='b601bce8'/>
    <typedef-decl name='dsh_host_v1' type-id='e3c7d1a1' id='6be8e78a'/>
    <typedef-decl name='dsh_http_admit' type-id='3be53761' id='fa31b8c6'/>
    <typedef-decl name='dsh_http_guarded_v1' type-id='f3eb91ca' id='b720c3b5'/>
    <typedef-decl name='dsh_http_request' type-id='1b399f4b' id='cdfe442e'/>
    <typedef-decl name='dsh_http_response' type-id='2353f549' id='96ee0c72'/>
    <typedef-decl name='dsh_http_route_v1' type-id='1341d649' id='d8d4e54e'/>
    <typedef-decl name='dsh_http_site_v1' type-id='bb727e4b' id='d51a9d46'/>
    <typedef-decl name='dsh_http_v1' type-id='8789ec13' id='b0bbee54'/>
    <typedef-decl name='dsh_image_limits' type-id='e8a31f33' id='456f2cb6'/>
    <typedef-decl name='dsh_images_v1' type-id='b7d7cb45' id='5f96d9fa'/>
    <typedef-decl name='dsh_invocation' type-id='058ecc9b' id='69fab642'/>
    <typedef-decl name='dsh_knowledge_query' type-id='336853f0' id='b90e92a3'/>
    <typedef-decl name='dsh_knowledge_source_v1' type-id='43446adf' id='f9481ee8'/>
    <typedef-decl name='dsh_launch_v1' type-id='93884eca' id='bb0144b1'/>
    <typedef-decl name='dsh_live_listener_v1' type-id='b73bab70' id='9e6c2a95'/>
    <typedef-decl name='dsh_live_v1' type-id='05061f01' id='ac26d612'/>
    <typedef-decl name='dsh_llm_blocks_v1' type-id='b89703ed' id='ab776d26'/>
    <typedef-decl name='dsh_llm_provider_v1' type-id='f963e20c' id='5e828297'/>
    <typedef-decl name='dsh_llm_request' type-id='10f6126a' id='f98b6745'/>
    <typedef-decl name='dsh_llm_stream' type-id='6a432add' id='ef4a1704'/>
    <typedef-decl name='dsh_llm_v1' type-id='ebb4de50' id='71f1501d'/>
    <typedef-decl name='dsh_lull_v1' type-id='5d29d316' id='f1eee7f9'/>
    <typedef-decl name='dsh_machine_v1' type-id='b3e54792' id='2c7cd94f'/>
    <typedef-decl name='dsh_machine_watcher' type-id='b09f1bed' id='6bfa53da'/>
    <typedef-decl name='dsh_main_v1' type-id='4031b110' id='f82a2107'/>
    <typedef-decl name='dsh_masking_v1' type-id='b96d8ef9' id='a711d844'/>
    <typedef-decl name='dsh_mcp_servers_v1' type-id='af6bec2c' id='cc6afe3d'/>
    <typedef-decl name='dsh_model' type-id='230e75e2' id='bd10a0d9'/>
    <typedef-decl name='dsh_moments_v1' type-id='b46bb696' id='8d8cc05f'/>
    <typedef-decl name='dsh_names' type-id='4ada6407' id='4ee802bc'/>
    <typedef-decl name='dsh_notice_v1' type-id='56c32e77' id='a90d2578'/>
    <typedef-decl name='dsh_op' type-id='559e7f42' id='89d9626b'/>
    <typedef-decl name='dsh_output_sink' type-id='b0b47fae' id='b1f6f049'/>
    <typedef-decl name='dsh_override_v1' type-id='67c4289b' id='6b15959c'/>
    <typedef-decl name='dsh_panel_v1' type-id='ffce39f3' id='ca334a1e'/>
    <typedef-decl name='dsh_permissions_v1' type-id='3c7a98fd' id='368422b0'/>
    <typedef-decl name='dsh_plugin' type-id='6736be92' id='6bad37ff'/>
    <typedef-decl name='dsh_prices_v1' type-id='d2d0ec45' id='e2b6372a'/>
    <typedef-decl name='dsh_process_output' type-id='9a8f1d6a' id='9ceda5cb'/>
    <typedef-decl name='dsh_process_spec' type-id='5875d750' id='67616ffd'/>
    <typedef-decl name='dsh_process_v1' type-id='4d73b1f6' id='13a369ef'/>
    <typedef-decl name='dsh_prompt_part_v1' type-id='bee5eaff' id='f349f966'/>
    <typedef-decl name='dsh_prompt_v1' type-id='bafa00d5' id='33f178ae'/>
    <typedef-decl name='dsh_reach_v1' type-id='fc1dc190' id='f5136421'/>
    <typedef-decl name='dsh_risk' type-id='e22dd123' id='d226e29f'/>
    <typedef-decl name='dsh_sandbox_v1' type-id='53f36314' id='553be33d'/>
    <typedef-decl name='dsh_secret_reader_v1' type-id='6d41f703' id='f7a9a87a'/>
    <typedef-decl name='dsh_secret_source_v1' type-id='17d68899' id='0572e730'/>
    <typedef-decl name='dsh_session' type-id='0367dfdf' id='bbb385e8'/>
    <typedef-decl name='dsh_session_listener_v1' type-id='c13129e8' id='f37c2c4f'/>
    <typedef-decl name='dsh_sessions_v1' type-id='7cb2fb6c' id='812f75cf'/>
    <typedef-decl name='dsh_settings_edit' type-id='a353e4bf' id='948e42c6'/>
    <typedef-decl name='dsh_setups_v1' type-id='f3b415d1' id='dccb087a'/>
    <typedef-decl name='dsh_spaces_v1' type-id='7b2033be' id='90e9cce5'/>
    <typedef-decl name='dsh_str' type-id='f178d608' id='031869eb'/>
    <typedef-decl name='dsh_subagents_v1' type-id='5c6dec51' id='f739ce38'/>
    <typedef-decl name='dsh_text_filter_v1' type-id='3f85af0b' id='7858646a'/>
    <typedef-decl name='dsh_text_source' type-id='34b6a8ed' id='81972389'/>
    <typedef-decl name='dsh_tool' type-id='caf78d9f' id='e47dd316'/>
    <typedef-decl name='dsh_tool_batch' type-id='35042458' id='1390259d'/>
    <typedef-decl name='dsh_tool_face_v1' type-id='665db62f' id='24c9abf6'/>
    <typedef-decl name='dsh_tool_hooks' type-id='236be284' id='f70e6625'/>
    <typedef-decl name='dsh_tool_request' type-id='62fff5c1' id='e1ce7214'/>
    <typedef-decl name='dsh_tool_source_v1' type-id='e43d213b' id='39522a7a'/>
    <typedef-decl name='dsh_tools_v1' type-id='7e3bbeac' id='a568e1e9'/>
    <typedef-decl name='dsh_transcript_v1' type-id='e3dda285' id='bcc265b2'/>
    <typedef-decl name='dsh_turn' type-id='3d29c232' id='224354d3'/>
    <typedef-decl name='dsh_verdict' type-id='a69be9c9' id='617dc58d'/>
    <typedef-decl name='dsh_view_limits' type-id='b6d525bd' id='f9821e5a'/>
    <typedef-decl name='dsh_view_sink' type-id='c146f017' id='a7389195'/>
    <typedef-decl name='dsh_view_v1' type-id='c33a2e80' id='df7c5aab'/>
    <typedef-decl name='dsh_view_watch' type-id='5c1a6440' id='23b4f23d'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <union-decl name='__anonymous_union__' size-in-bits='128' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='str' type-id='031869eb' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='' type-id='e7f43f72' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <pointer-type-def type-id='cddfb5c4' size-in-bits='64' id='cd9b95ce'/>
    <pointer-type-def type-id='6bf54ba8' size-in-bits='64' id='b0001c92'/>
    <pointer-type-def type-id='f1db4915' size-in-bits='64' id='e3584be1'/>
    <pointer-type-def type-id='bfedf892' size-in-bits='64' id='20a2b944'/>
    <pointer-type-def type-id='2f3341b8' size-in-bits='64' id='56a6b9ca'/>
    <pointer-type-def type-id='a181e405' size-in-bits='64' id='d6a30241'/>
    <pointer-type-def type-id='5f329fb1' size-in-bits='64' id='8fb84485'/>
    <pointer-type-def type-id='6556c65a' size-in-bits='64' id='cc5b0e74'/>
    <pointer-type-def type-id='c009fb1b' size-in-bits='64' id='5b46628f'/>
    <pointer-type-def type-id='52d3be2c' size-in-bits='64' id='31b644f6'/>
    <pointer-type-def type-id='6985f2cc' size-in-bits='64' id='4adf6056'/>
    <pointer-type-def type-id='a3217a2f' size-in-bits='64' id='6e6b5f83'/>
    <pointer-type-def type-id='75148e34' size-in-bits='64' id='d2294eae'/>
    <pointer-type-def type-id='b4050338' size-in-bits='64' id='9b36adda'/>
    <pointer-type-def type-id='cbdcdb47' size-in-bits='64' id='33ab33f3'/>
    <pointer-type-def type-id='7500fed1' size-in-bits='64' id='5e75393d'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='ecea24d9' size-in-bits='64' id='75b847fd'/>
    <pointer-type-def type-id='844a2ba7' size-in-bits='64' id='88b126e3'/>
    <pointer-type-def type-id='4bbb5a15' size-in-bits='64' id='19b6dee1'/>
    <pointer-type-def type-id='5c13563a' size-in-bits='64' id='67a68b74'/>
    <pointer-type-def type-id='db2ed95e' size-in-bits='64' id='a1dd7380'/>
    <pointer-type-def type-id='a97dde3b' size-in-bits='64' id='135f73af'/>
    <pointer-type-def type-id='25ab204c' size-in-bits='64' id='26bb9496'/>
    <pointer-type-def type-id='0c85cb1c' size-in-bits='64' id='b9bf965e'/>
    <pointer-type-def type-id='834c5319' size-in-bits='64' id='5869943d'/>
    <pointer-type-def type-id='ba0a6b70' size-in-bits='64' id='8ca723ba'/>
    <pointer-type-def type-id='4a5706af' size-in-bits='64' id='199a96bb'/>
    <pointer-type-def type-id='7571898f' size-in-bits='64' id='e26338a3'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <pointer-type-def type-id='80f4b756' size-in-bits='64' id='7d3cd834'/>
    <qualified-type-def type-id='69c1b6bb' const='yes' id='7af4884b'/>
    <pointer-type-def type-id='7af4884b' size-in-bits='64' id='eff2b0b3'/>
    <qualified-type-def type-id='31336f04' const='yes' id='9f51e594'/>
    <pointer-type-def type-id='9f51e594' size-in-bits='64' id='8becaa1a'/>
    <qualified-type-def type-id='befca856' const='yes' id='a12748e6'/>
    <pointer-type-def type-id='a12748e6' size-in-bits='64' id='7cd79924'/>
    <qualified-type-def type-id='0d66831d' const='yes' id='9a72748d'/>
    <pointer-type-def type-id='9a72748d' size-in-bits='64' id='c92da2e5'/>
    <qualified-type-def type-id='32380156' const='yes' id='5b3d5746'/>
    <pointer-type-def type-id='5b3d5746' size-in-bits='64' id='0d909f04'/>
    <qualified-type-def type-id='37db65ce' const='yes' id='7347db5e'/>
    <pointer-type-def type-id='7347db5e' size-in-bits='64' id='ee1e779c'/>
    <qualified-type-def type-id='57a8027a' const='yes' id='d513b88a'/>
    <pointer-type-def type-id='d513b88a' size-in-bits='64' id='0e0ba3e0'/>
    <qualified-type-def type-id='15bdf544' const='yes' id='30a0a6b4'/>
    <pointer-type-def type-id='30a0a6b4' size-in-bits='64' id='2ae64aba'/>
    <qualified-type-def type-id='128c3715' const='yes' id='50933de5'/>
    <pointer-type-def type-id='50933de5' size-in-bits='64' id='a6ca4cdd'/>
    <qualified-type-def type-id='97806746' const='yes' id='b1f51e96'/>
    <pointer-type-def type-id='b1f51e96' size-in-bits='64' id='e0df61f4'/>
    <qualified-type-def type-id='d46c39e2' const='yes' id='4ddff712'/>
    <pointer-type-def type-id='4ddff712' size-in-bits='64' id='cf922d28'/>
    <qualified-type-def type-id='9ebc9ebc' const='yes' id='d2f2588c'/>
    <pointer-type-def type-id='d2f2588c' size-in-bits='64' id='b9818d52'/>
    <qualified-type-def type-id='a5346ce5' const='yes' id='b21ce195'/>
    <pointer-type-def type-id='b21ce195' size-in-bits='64' id='22775fad'/>
    <qualified-type-def type-id='ce9b000b' const='yes' id='3799c9db'/>
    <pointer-type-def type-id='3799c9db' size-in-bits='64' id='7818e663'/>
    <qualified-type-def type-id='6be8e78a' const='yes' id='eb66945a'/>
    <pointer-type-def type-id='eb66945a' size-in-bits='64' id='027bac50'/>
    <qualified-type-def type-id='b720c3b5' const='yes' id='74b3d705'/>
    <pointer-type-def type-id='74b3d705' size-in-bits='64' id='e61bbefd'/>
    <qualified-type-def type-id='cdfe442e' const='yes' id='8a2af2de'/>
    <pointer-type-def type-id='8a2af2de' size-in-bits='64' id='759c761c'/>
    <qualified-type-def type-id='96ee0c72' const='yes' id='74bd2c22'/>
    <pointer-type-def type-id='74bd2c22' size-in-bits='64' id='cdcc5098'/>
    <qualified-type-def type-id='d8d4e54e' const='yes' id='7397803e'/>
    <pointer-type-def type-id='7397803e' size-in-bits='64' id='0b7e9f7c'/>
    <qualified-type-def type-id='b0bbee54' const='yes' id='bab325c4'/>
    <pointer-type-def type-id='bab325c4' size-in-bits='64' id='d604b5aa'/>
    <qualified-type-def type-id='456f2cb6' const='yes' id='bb9e00e6'/>
    <pointer-type-def type-id='bb9e00e6' size-in-bits='64' id='25bb4124'/>
    <qualified-type-def type-id='5f96d9fa' const='yes' id='e3941dea'/>
    <pointer-type-def type-id='e3941dea' size-in-bits='64' id='022ad540'/>
    <qualified-type-def type-id='69fab642' const='yes' id='05a10852'/>
    <pointer-type-def type-id='05a10852' size-in-bits='64' id='548054e8'/>
    <qualified-type-def type-id='b90e92a3' const='yes' id='c8159553'/>
    <pointer-type-def type-id='c8159553' size-in-bits='64' id='72fa4d7b'/>
    <qualified-type-def type-id='ac26d612' const='yes' id='d2bf3042'/>
    <pointer-type-def type-id='d2bf3042' size-in-bits='64' id='2af933b8'/>
    <qualified-type-def type-id='ab776d26' const='yes' id='77827ef6'/>
    <pointer-type-def type-id='77827ef6' size-in-bits='64' id='fe6db454'/>
    <qualified-type-def type-id='f98b6745' const='yes' id='48537035'/>
    <pointer-type-def type-id='48537035' size-in-bits='64' id='fa5980cd'/>
    <qualified-type-def type-id='71f1501d' const='yes' id='9dce890d'/>
    <pointer-type-def type-id='9dce890d' size-in-bits='64' id='9321e865'/>
    <qualified-type-def type-id='2c7cd94f' const='yes' id='de3ae9ff'/>
    <pointer-type-def type-id='de3ae9ff' size-in-bits='64' id='abbe1a4f'/>
    <qualified-type-def type-id='6bfa53da' const='yes' id='028bc44a'/>
    <pointer-type-def type-id='028bc44a' size-in-bits='64' id='62062320'/>
    <qualified-type-def type-id='f82a2107' const='yes' id='8adfc997'/>
    <pointer-type-def type-id='8adfc997' size-in-bits='64' id='5b4a9487'/>
    <qualified-type-def type-id='a711d844' const='yes' id='084270d4'/>
    <pointer-type-def type-id='084270d4' size-in-bits='64' id='fe97dfda'/>
    <qualified-type-def type-id='cc6afe3d' const='yes' id='2400664d'/>
    <pointer-type-def type-id='2400664d' size-in-bits='64' id='13a13425'/>
    <qualified-type-def type-id='bd10a0d9' const='yes' id='3f100549'/>
    <pointer-type-def type-id='3f100549' size-in-bits='64' id='a9387ad9'/>
    <qualified-type-def type-id='368422b0' const='yes' id='f44ce0c0'/>
    <pointer-type-def type-id='f44ce0c0' size-in-bits='64' id='7f06105e'/>
    <qualified-type-def type-id='e2b6372a' const='yes' id='e34cc6da'/>
    <pointer-type-def type-id='e34cc6da' size-in-bits='64' id='c1dd2bd0'/>
    <qualified-type-def type-id='67616ffd' const='yes' id='06341bed'/>
    <pointer-type-def type-id='06341bed' size-in-bits='64' id='8b07ba45'/>
    <qualified-type-def type-id='13a369ef' const='yes' id='3d04c09f'/>
    <pointer-type-def type-id='3d04c09f' size-in-bits='64' id='c37b5cef'/>
    <qualified-type-def type-id='33f178ae' const='yes' id='060cbdbe'/>
    <pointer-type-def type-id='060cbdbe' size-in-bits='64' id='1a0e6ffc'/>
    <qualified-type-def type-id='f5136421' const='yes' id='e552a8b1'/>
    <pointer-type-def type-id='e552a8b1' size-in-bits='64' id='9c1f6c01'/>
    <qualified-type-def type-id='553be33d' const='yes' id='31746aad'/>
    <pointer-type-def type-id='31746aad' size-in-bits='64' id='6143b285'/>
    <qualified-type-def type-id='812f75cf' const='yes' id='a94e0f1f'/>
    <pointer-type-def type-id='a94e0f1f' size-in-bits='64' id='bae1f06f'/>
    <qualified-type-def type-id='dccb087a' const='yes' id='b8850f6a'/>
    <pointer-type-def type-id='b8850f6a' size-in-bits='64' id='b97701c0'/>
    <qualified-type-def type-id='90e9cce5' const='yes' id='f1816995'/>
    <pointer-type-def type-id='f1816995' size-in-bits='64' id='edb977ad'/>
    <qualified-type-def type-id='031869eb' const='yes' id='d26eef3b'/>
    <pointer-type-def type-id='d26eef3b' size-in-bits='64' id='55a257c3'/>
    <qualified-type-def type-id='f739ce38' const='yes' id='7aeb5868'/>
    <pointer-type-def type-id='7aeb5868' size-in-bits='64' id='c27befe6'/>
    <qualified-type-def type-id='e47dd316' const='yes' id='77759c06'/>
    <pointer-type-def type-id='77759c06' size-in-bits='64' id='3a24d944'/>
    <qualified-type-def type-id='1390259d' const='yes' id='5ed0a4cd'/>
    <pointer-type-def type-id='5ed0a4cd' size-in-bits='64' id='297397a5'/>
    <qualified-type-def type-id='f70e6625' const='yes' id='d5897895'/>
    <pointer-type-def type-id='d5897895' size-in-bits='64' id='e66914ad'/>
    <qualified-type-def type-id='a568e1e9' const='yes' id='2197ba59'/>
    <pointer-type-def type-id='2197ba59' size-in-bits='64' id='54da8309'/>
    <qualified-type-def type-id='bcc265b2' const='yes' id='0d346882'/>
    <pointer-type-def type-id='0d346882' size-in-bits='64' id='7180c078'/>
    <qualified-type-def type-id='224354d3' const='yes' id='57766843'/>
    <pointer-type-def type-id='57766843' size-in-bits='64' id='18665d4b'/>
    <qualified-type-def type-id='df7c5aab' const='yes' id='b0bea6fb'/>
    <pointer-type-def type-id='b0bea6fb' size-in-bits='64' id='0d209b03'/>
    <qualified-type-def type-id='95e97e5e' const='yes' id='2448a865'/>
    <pointer-type-def type-id='2448a865' size-in-bits='64' id='6d60f45d'/>
    <qualified-type-def type-id='5221b18a' const='yes' id='9fb24b7f'/>
    <pointer-type-def type-id='9fb24b7f' size-in-bits='64' id='baac96cf'/>
    <pointer-type-def type-id='89c91586' size-in-bits='64' id='c1508233'/>
    <pointer-type-def type-id='e989f2ba' size-in-bits='64' id='339f6b73'/>
    <pointer-type-def type-id='69c1b6bb' size-in-bits='64' id='669ff7e8'/>
    <pointer-type-def type-id='31336f04' size-in-bits='64' id='17e69509'/>
    <pointer-type-def type-id='befca856' size-in-bits='64' id='46aef85d'/>
    <pointer-type-def type-id='cc158e2b' size-in-bits='64' id='b87dc754'/>
    <pointer-type-def type-id='3e080da2' size-in-bits='64' id='47f5b38f'/>
    <pointer-type-def type-id='0d66831d' size-in-bits='64' id='50e67936'/>
    <pointer-type-def type-id='bd1953d1' size-in-bits='64' id='3b6ae2b8'/>
    <pointer-type-def type-id='a9846c6c' size-in-bits='64' id='a3b34199'/>
    <pointer-type-def type-id='8d773c0e' size-in-bits='64' id='fd9d7d03'/>
    <pointer-type-def type-id='8bcd3633' size-in-bits='64' id='5e42079f'/>
    <pointer-type-def type-id='6812553a' size-in-bits='64' id='9c0732b5'/>
    <pointer-type-def type-id='9fdf42e1' size-in-bits='64' id='b1df5cf5'/>
    <pointer-type-def type-id='a955657e' size-in-bits='64' id='0f229038'/>
    <pointer-type-def type-id='82989c25' size-in-bits='64' id='9d066e09'/>
    <pointer-type-def type-id='a840d01c' size-in-bits='64' id='187f08a3'/>
    <pointer-type-def type-id='ff04e05b' size-in-bits='64' id='bb591e04'/>
    <pointer-type-def type-id='32380156' size-in-bits='64' id='114595bd'/>
    <pointer-type-def type-id='37db65ce' size-in-bits='64' id='8b6766cf'/>
    <pointer-type-def type-id='2f9ae0c9' size-in-bits='64' id='196f90bc'/>
    <pointer-type-def type-id='56cd351c' size-in-bits='64' id='e78b28cd'/>
    <pointer-type-def type-id='57a8027a' size-in-bits='64' id='fd0c5e01'/>
    <pointer-type-def type-id='15bdf544' size-in-bits='64' id='85cca44f'/>
    <pointer-type-def type-id='0ec5f2d0' size-in-bits='64' id='c739b913'/>
    <pointer-type-def type-id='eec991dc' size-in-bits='64' id='36bfdf5d'/>
    <pointer-type-def type-id='3859f77f' size-in-bits='64' id='9e677330'/>
    <pointer-type-def type-id='9e119e2b' size-in-bits='64' id='6ca8bf28'/>
    <pointer-type-def type-id='128c3715' size-in-bits='64' id='873a0be2'/>
    <pointer-type-def type-id='42d51f11' size-in-bits='64' id='93e1a032'/>
    <pointer-type-def type-id='97806746' size-in-bits='64' id='4dceb1a5'/>
    <pointer-type-def type-id='60c3eca6' size-in-bits='64' id='b6e61270'/>
    <pointer-type-def type-id='3d035ae5' size-in-bits='64' id='93774db6'/>
    <pointer-type-def type-id='94293ada' size-in-bits='64' id='625aaeec'/>
    <pointer-type-def type-id='d0b8951c' size-in-bits='64' id='8926ad9e'/>
    <pointer-type-def type-id='01623b4b' size-in-bits='64' id='1020dbd4'/>
    <pointer-type-def type-id='2bb89144' size-in-bits='64' id='014714be'/>
    <pointer-type-def type-id='b5fc637b' size-in-bits='64' id='701741bc'/>
    <pointer-type-def type-id='954e5539' size-in-bits='64' id='09138d4a'/>
    <pointer-type-def type-id='675da490' size-in-bits='64' id='681145b9'/>
    <pointer-type-def type-id='9b6a9159' size-in-bits='64' id='4d0819cc'/>
    <pointer-type-def type-id='da96a2be' size-in-bits='64' id='f56bcfe1'/>
    <pointer-type-def type-id='f3ddf8e7' size-in-bits='64' id='97c88e9b'/>
    <pointer-type-def type-id='18d4e8da' size-in-bits='64' id='8fbd8b67'/>
    <pointer-type-def type-id='10582311' size-in-bits='64' id='5795ef56'/>
    <pointer-type-def type-id='21bcd672' size-in-bits='64' id='e52da2f4'/>
    <pointer-type-def type-id='30a3f4f3' size-in-bits='64' id='9e7b725f'/>
    <pointer-type-def type-id='6a33eaaa' size-in-bits='64' id='b6fdeca5'/>
    <pointer-type-def type-id='f8b73469' size-in-bits='64' id='dda16c95'/>
    <pointer-type-def type-id='e8f20beb' size-in-bits='64' id='e94b0590'/>
    <pointer-type-def type-id='d5c3eb78' size-in-bits='64' id='0395771a'/>
    <pointer-type-def type-id='d46c39e2' size-in-bits='64' id='d88366b7'/>
    <pointer-type-def type-id='9c1135b0' size-in-bits='64' id='472bf0f2'/>
    <pointer-type-def type-id='9ebc9ebc' size-in-bits='64' id='2211fa15'/>
    <pointer-type-def type-id='3d31cb76' size-in-bits='64' id='a45ee665'/>
    <pointer-type-def type-id='a5346ce5' size-in-bits='64' id='a5cde72c'/>
    <pointer-type-def type-id='c21ac5b3' size-in-bits='64' id='9a7f70b8'/>
    <pointer-type-def type-id='ce9b000b' size-in-bits='64' id='a23c8ea0'/>
    <pointer-type-def type-id='b601bce8' size-in-bits='64' id='10f39dc3'/>
    <pointer-type-def type-id='c15e8a23' size-in-bits='64' id='6cd171af'/>
    <pointer-type-def type-id='6be8e78a' size-in-bits='64' id='2bcce069'/>
    <pointer-type-def type-id='fa31b8c6' size-in-bits='64' id='7904ca8f'/>
    <pointer-type-def type-id='b720c3b5' size-in-bits='64' id='ae5d9298'/>
    <pointer-type-def type-id='cdfe442e' size-in-bits='64' id='d208056b'/>
    <pointer-type-def type-id='96ee0c72' size-in-bits='64' id='d8fa7b61'/>
    <pointer-type-def type-id='d8d4e54e' size-in-bits='64' id='b702c201'/>
    <pointer-type-def type-id='d51a9d46' size-in-bits='64' id='2ce0172b'/>
    <pointer-type-def type-id='b0bbee54' size-in-bits='64' id='4f479dc3'/>
    <pointer-type-def type-id='456f2cb6' size-in-bits='64' id='d3b16943'/>
    <pointer-type-def type-id='5f96d9fa' size-in-bits='64' id='3d962dd5'/>
    <pointer-type-def type-id='69fab642' size-in-bits='64' id='e69d317b'/>
    <pointer-type-def type-id='b90e92a3' size-in-bits='64' id='a46c7996'/>
    <pointer-type-def type-id='f9481ee8' size-in-bits='64' id='e1d9eb47'/>
    <pointer-type-def type-id='bb0144b1' size-in-bits='64' id='03f01628'/>
    <pointer-type-def type-id='9e6c2a95' size-in-bits='64' id='ec5d9dd6'/>
    <pointer-type-def type-id='ac26d612' size-in-bits='64' id='b7145ba9'/>
    <pointer-type-def type-id='ab776d26' size-in-bits='64' id='dd28ae0d'/>
    <pointer-type-def type-id='5e828297' size-in-bits='64' id='dfc67c2a'/>
    <pointer-type-def type-id='f98b6745' size-in-bits='64' id='a9e09528'/>
    <pointer-type-def type-id='ef4a1704' size-in-bits='64' id='cf78e7bd'/>
    <pointer-type-def type-id='71f1501d' size-in-bits='64' id='cf2ce7c6'/>
    <pointer-type-def type-id='f1eee7f9' size-in-bits='64' id='07b23dfc'/>
    <pointer-type-def type-id='2c7cd94f' size-in-bits='64' id='e8f1f970'/>
    <pointer-type-def type-id='6bfa53da' size-in-bits='64' id='eadac00d'/>
    <pointer-type-def type-id='f82a2107' size-in-bits='64' id='a034de56'/>
    <pointer-type-def type-id='a711d844' size-in-bits='64' id='e9e523f1'/>
    <pointer-type-def type-id='cc6afe3d' size-in-bits='64' id='00890cfa'/>
    <pointer-type-def type-id='bd10a0d9' size-in-bits='64' id='1c38a5b0'/>
    <pointer-type-def type-id='8d8cc05f' size-in-bits='64' id='0cc9bbfc'/>
    <pointer-type-def type-id='4ee802bc' size-in-bits='64' id='ca25fe1f'/>
    <pointer-type-def type-id='6c99cd90' size-in-bits='64' id='7c881b7a'/>
    <pointer-type-def type-id='a90d2578' size-in-bits='64' id='d4d385ef'/>
    <pointer-type-def type-id='89d9626b' size-in-bits='64' id='87e23de0'/>
    <pointer-type-def type-id='b1f6f049' size-in-bits='64' id='ecedc834'/>
    <pointer-type-def type-id='6b15959c' size-in-bits='64' id='7d2d01bb'/>
    <pointer-type-def type-id='ca334a1e' size-in-bits='64' id='d063f223'/>
    <pointer-type-def type-id='368422b0' size-in-bits='64' id='ef6b0ded'/>
    <pointer-type-def type-id='6bad37ff' size-in-bits='64' id='8aa69e50'/>
    <pointer-type-def type-id='e2b6372a' size-in-bits='64' id='62b35d25'/>
    <pointer-type-def type-id='9ceda5cb' size-in-bits='64' id='9c832608'/>
    <pointer-type-def type-id='67616ffd' size-in-bits='64' id='ddea3d06'/>
    <pointer-type-def type-id='13a369ef' size-in-bits='64' id='ef785fec'/>
    <pointer-type-def type-id='f349f966' size-in-bits='64' id='ea8d4527'/>
    <pointer-type-def type-id='33f178ae' size-in-bits='64' id='423ec705'/>
    <pointer-type-def type-id='f5136421' size-in-bits='64' id='a6a0cfa6'/>
    <pointer-type-def type-id='d226e29f' size-in-bits='64' id='3cdee6a0'/>
    <pointer-type-def type-id='553be33d' size-in-bits='64' id='ffaa5df2'/>
    <pointer-type-def type-id='f7a9a87a' size-in-bits='64' id='243f57e3'/>
    <pointer-type-def type-id='0572e730' size-in-bits='64' id='da367a31'/>
    <pointer-type-def type-id='bbb385e8' size-in-bits='64' id='daefb4c7'/>
    <pointer-type-def type-id='f5484ee1' size-in-bits='64' id='43f336e5'/>
    <pointer-type-def type-id='6e30ea76' size-in-bits='64' id='82a951c0'/>
    <pointer-type-def type-id='703a8a7b' size-in-bits='64' id='229a82ff'/>
    <pointer-type-def type-id='f34e5918' size-in-bits='64' id='2d244dda'/>
    <pointer-type-def type-id='8a4cba24' size-in-bits='64' id='8a7a8126'/>
    <pointer-type-def type-id='f37c2c4f' size-in-bits='64' id='e94ec9ae'/>
    <pointer-type-def type-id='812f75cf' size-in-bits='64' id='17e64ada'/>
    <pointer-type-def type-id='948e42c6' size-in-bits='64' id='d5e4a5b1'/>
    <pointer-type-def type-id='dccb087a' size-in-bits='64' id='e549eb79'/>
    <pointer-type-def type-id='90e9cce5' size-in-bits='64' id='b02091b4'/>
    <pointer-type-def type-id='031869eb' size-in-bits='64' id='dde6ea2e'/>
    <pointer-type-def type-id='f739ce38' size-in-bits='64' id='62226279'/>
    <pointer-type-def type-id='7858646a' size-in-bits='64' id='91b4503b'/>
    <pointer-type-def type-id='81972389' size-in-bits='64' id='d72136a4'/>
    <pointer-type-def type-id='e47dd316' size-in-bits='64' id='814af3f7'/>
    <pointer-type-def type-id='1390259d' size-in-bits='64' id='050aadfe'/>
    <pointer-type-def type-id='24c9abf6' size-in-bits='64' id='7f5287e7'/>
    <pointer-type-def type-id='f70e6625' size-in-bits='64' id='61db3c42'/>
    <pointer-type-def type-id='e1ce7214' size-in-bits='64' id='b71eb8c9'/>
    <pointer-type-def type-id='39522a7a' size-in-bits='64' id='d289cd1b'/>
    <pointer-type-def type-id='a568e1e9' size-in-bits='64' id='4747840a'/>
    <pointer-type-def type-id='bcc265b2' size-in-bits='64' id='b99d70b5'/>
    <pointer-type-def type-id='224354d3' size-in-bits='64' id='e5dbbb50'/>
    <pointer-type-def type-id='617dc58d' size-in-bits='64' id='ec871a94'/>
    <pointer-type-def type-id='f9821e5a' size-in-bits='64' id='c67f0f7d'/>
    <pointer-type-def type-id='a7389195' size-in-bits='64' id='04ea3ba8'/>
    <pointer-type-def type-id='df7c5aab' size-in-bits='64' id='6c1104a6'/>
    <pointer-type-def type-id='23b4f23d' size-in-bits='64' id='1d5bf566'/>
    <pointer-type-def type-id='05ef9074' size-in-bits='64' id='837d41ce'/>
    <pointer-type-def type-id='e018706a' size-in-bits='64' id='ff3c7884'/>
    <pointer-type-def type-id='8d67b932' size-in-bits='64' id='5839158c'/>
    <pointer-type-def type-id='d543ce54' size-in-bits='64' id='b63c754e'/>
    <pointer-type-def type-id='1be6de60' size-in-bits='64' id='e660ba7a'/>
    <pointer-type-def type-id='4736d1f1' size-in-bits='64' id='4febadd5'/>
    <pointer-type-def type-id='65b37526' size-in-bits='64' id='d57ebd60'/>
    <pointer-type-def type-id='b24e06e2' size-in-bits='64' id='988515f4'/>
    <pointer-type-def type-id='a60e85e1' size-in-bits='64' id='c80788ed'/>
    <pointer-type-def type-id='c345f560' size-in-bits='64' id='a0659e82'/>
    <pointer-type-def type-id='df0b67ff' size-in-bits='64' id='5169c013'/>
    <pointer-type-def type-id='b0648ab6' size-in-bits='64' id='5de37620'/>
    <pointer-type-def type-id='bc3ec9ad' size-in-bits='64' id='71274899'/>
    <pointer-type-def type-id='7ee23c14' size-in-bits='64' id='3db68a3e'/>
    <pointer-type-def type-id='90e9f45c' size-in-bits='64' id='eac1c796'/>
    <pointer-type-def type-id='0d4f3949' size-in-bits='64' id='2e174025'/>
    <pointer-type-def type-id='3f90f6de' size-in-bits='64' id='07bc79e8'/>
    <pointer-type-def type-id='9d114071' size-in-bits='64' id='27aa4565'/>
    <pointer-type-def type-id='18dfafb0' size-in-bits='64' id='ce1f9a7a'/>
    <pointer-type-def type-id='76ec6aa5' size-in-bits='64' id='0ac797c9'/>
    <pointer-type-def type-id='987ffa03' size-in-bits='64' id='a4d81e6f'/>
    <pointer-type-def type-id='42248419' size-in-bits='64' id='82f0d7c5'/>
    <pointer-type-def type-id='598ca024' size-in-bits='64' id='2c012496'/>
    <pointer-type-def type-id='5b5a35cd' size-in-bits='64' id='c2666129'/>
    <pointer-type-def type-id='119272f9' size-in-bits='64' id='44a9d4a5'/>
    <pointer-type-def type-id='b979dc3b' size-in-bits='64' id='c4df3b7f'/>
    <pointer-type-def type-id='23bf5811' size-in-bits='64' id='3ca23eed'/>
    <pointer-type-def type-id='ea409f80' size-in-bits='64' id='29e78ac2'/>
    <pointer-type-def type-id='20b7a4b7' size-in-bits='64' id='44d48503'/>
    <pointer-type-def type-id='37587c7f' size-in-bits='64' id='ccdd2053'/>
    <pointer-type-def type-id='1d89a2bc' size-in-bits='64' id='13a2e61e'/>
    <pointer-type-def type-id='a1c07fda' size-in-bits='64' id='f5c7c12c'/>
    <pointer-type-def type-id='f0a16f63' size-in-bits='64' id='eb3792bf'/>
    <pointer-type-def type-id='60323f9a' size-in-bits='64' id='aebd9b34'/>
    <pointer-type-def type-id='1577d170' size-in-bits='64' id='9a2fdf92'/>
    <pointer-type-def type-id='c0f36d10' size-in-bits='64' id='57027dda'/>
    <pointer-type-def type-id='3931ed89' size-in-bits='64' id='90c9f225'/>
    <pointer-type-def type-id='aaa10f0a' size-in-bits='64' id='29de9bd4'/>
    <pointer-type-def type-id='dac5530f' size-in-bits='64' id='97d6e6cb'/>
    <pointer-type-def type-id='7bd95869' size-in-bits='64' id='eb5a1d3d'/>
    <pointer-type-def type-id='f0de24ee' size-in-bits='64' id='427aefb8'/>
    <pointer-type-def type-id='f19dcba5' size-in-bits='64' id='f464d811'/>
    <pointer-type-def type-id='00df36df' size-in-bits='64' id='6609e4ab'/>
    <pointer-type-def type-id='d3325f8e' size-in-bits='64' id='c309f880'/>
    <pointer-type-def type-id='5f8cb55b' size-in-bits='64' id='6da242a7'/>
    <pointer-type-def type-id='cb911b12' size-in-bits='64' id='9524e3fc'/>
    <pointer-type-def type-id='9d6a9ba9' size-in-bits='64' id='09d39c1d'/>
    <pointer-type-def type-id='d3436f05' size-in-bits='64' id='51fb8ad1'/>
    <pointer-type-def type-id='35dc1968' size-in-bits='64' id='119f03a2'/>
    <pointer-type-def type-id='d285f3ed' size-in-bits='64' id='b160ad59'/>
    <pointer-type-def type-id='873b3a80' size-in-bits='64' id='b958419a'/>
    <pointer-type-def type-id='02dd493a' size-in-bits='64' id='fd21f4f4'/>
    <pointer-type-def type-id='88fbd849' size-in-bits='64' id='d18f0c55'/>
    <pointer-type-def type-id='d19c85dc' size-in-bits='64' id='ca602e46'/>
    <pointer-type-def type-id='d2747386' size-in-bits='64' id='53a55938'/>
    <pointer-type-def type-id='bf630c0c' size-in-bits='64' id='f4d4f9ae'/>
    <pointer-type-def type-id='7ae97808' size-in-bits='64' id='e0791d9a'/>
    <pointer-type-def type-id='fa78c13e' size-in-bits='64' id='417bcc30'/>
    <pointer-type-def type-id='f548e21b' size-in-bits='64' id='8af017df'/>
    <pointer-type-def type-id='f98bb67e' size-in-bits='64' id='023606f0'/>
    <pointer-type-def type-id='3a18532c' size-in-bits='64' id='359894c6'/>
    <pointer-type-def type-id='665c4fac' size-in-bits='64' id='b01047b6'/>
    <pointer-type-def type-id='a8c140e5' size-in-bits='64' id='e0cce509'/>
    <pointer-type-def type-id='ba278171' size-in-bits='64' id='de70007d'/>
    <pointer-type-def type-id='320ac24a' size-in-bits='64' id='60bb888c'/>
    <pointer-type-def type-id='f8e188ff' size-in-bits='64' id='290ede33'/>
    <pointer-type-def type-id='5b9b7018' size-in-bits='64' id='53afa442'/>
    <pointer-type-def type-id='aa117242' size-in-bits='64' id='b18b5d34'/>
    <pointer-type-def type-id='67af7dfd' size-in-bits='64' id='67f3e411'/>
    <pointer-type-def type-id='7931fb60' size-in-bits='64' id='87ad4cd2'/>
    <pointer-type-def type-id='05a9effa' size-in-bits='64' id='23482c84'/>
    <pointer-type-def type-id='97546f6c' size-in-bits='64' id='16cadeae'/>
    <pointer-type-def type-id='6bccb59a' size-in-bits='64' id='774dd20c'/>
    <pointer-type-def type-id='e233a52a' size-in-bits='64' id='4317a264'/>
    <pointer-type-def type-id='318ff807' size-in-bits='64' id='13c2bc63'/>
    <pointer-type-def type-id='203294c9' size-in-bits='64' id='09412f7d'/>
    <pointer-type-def type-id='79bbfb23' size-in-bits='64' id='a2697f77'/>
    <pointer-type-def type-id='dd283cad' size-in-bits='64' id='861fe991'/>
    <pointer-type-def type-id='ce1dec57' size-in-bits='64' id='b6bcf17b'/>
    <pointer-type-def type-id='35a6145e' size-in-bits='64' id='c859b828'/>
    <pointer-type-def type-id='b7ed48a3' size-in-bits='64' id='ba407467'/>
    <pointer-type-def type-id='0f31ebb1' size-in-bits='64' id='9d5fa74d'/>
    <pointer-type-def type-id='95c93524' size-in-bits='64' id='a7445106'/>
    <pointer-type-def type-id='cc9adee8' size-in-bits='64' id='430c2112'/>
    <pointer-type-def type-id='1c5c4401' size-in-bits='64' id='d329d3b5'/>
    <pointer-type-def type-id='e94154e8' size-in-bits='64' id='10774412'/>
    <pointer-type-def type-id='c44454bb' size-in-bits='64' id='a4593c47'/>
    <pointer-type-def type-id='9a95e2b2' size-in-bits='64' id='112e8804'/>
    <pointer-type-def type-id='57b98f4f' size-in-bits='64' id='4e4b591b'/>
    <pointer-type-def type-id='4b13daf5' size-in-bits='64' id='75bf7dc9'/>
    <pointer-type-def type-id='e6623400' size-in-bits='64' id='69fcd342'/>
    <pointer-type-def type-id='738826a8' size-in-bits='64' id='116bcdda'/>
    <pointer-type-def type-id='34667cdb' size-in-bits='64' id='7b61105f'/>
    <pointer-type-def type-id='e29303f1' size-in-bits='64' id='b30e32d5'/>
    <pointer-type-def type-id='99c9b145' size-in-bits='64' id='5f4dbbf9'/>
    <pointer-type-def type-id='b73bfe46' size-in-bits='64' id='109fe258'/>
    <pointer-type-def type-id='1d9ab772' size-in-bits='64' id='e844f024'/>
    <pointer-type-def type-id='9afd6587' size-in-bits='64' id='f8b41f33'/>
    <pointer-type-def type-id='dbc2e040' size-in-bits='64' id='3df45612'/>
    <pointer-type-def type-id='5804db1f' size-in-bits='64' id='5d22fd5b'/>
    <pointer-type-def type-id='e61d0ed3' size-in-bits='64' id='fedb8517'/>
    <pointer-type-def type-id='131c5f9b' size-in-bits='64' id='5160e657'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='ebdf2b12' size-in-bits='64' id='55c1f71c'/>
    <pointer-type-def type-id='2d46895e' size-in-bits='64' id='99c95268'/>
    <pointer-type-def type-id='fb46cb7e' size-in-bits='64' id='678c46b8'/>
    <pointer-type-def type-id='e202b9fa' size-in-bits='64' id='74443f64'/>
    <pointer-type-def type-id='a0c51b09' size-in-bits='64' id='5fdd903d'/>
    <pointer-type-def type-id='414c9c9a' size-in-bits='64' id='6b8fcd24'/>
    <pointer-type-def type-id='dba6565b' size-in-bits='64' id='e5f0a2af'/>
    <pointer-type-def type-id='8a7284e7' size-in-bits='64' id='221f63db'/>
    <pointer-type-def type-id='c44aca0c' size-in-bits='64' id='0a3c53be'/>
    <pointer-type-def type-id='c91fc713' size-in-bits='64' id='adc428af'/>
    <pointer-type-def type-id='752df207' size-in-bits='64' id='1d72759b'/>
    <pointer-type-def type-id='54cafa94' size-in-bits='64' id='c9361ad6'/>
    <pointer-type-def type-id='8ac56473' size-in-bits='64' id='1540df77'/>
    <pointer-type-def type-id='2a17b6a0' size-in-bits='64' id='292ddc6a'/>
    <pointer-type-def type-id='76073f8d' size-in-bits='64' id='6ff98771'/>
    <pointer-type-def type-id='2eb54398' size-in-bits='64' id='5bfb41f2'/>
    <pointer-type-def type-id='29d59586' size-in-bits='64' id='96ccb760'/>
    <pointer-type-def type-id='3f83d7e3' size-in-bits='64' id='ae3acea7'/>
    <pointer-type-def type-id='c40a0dfc' size-in-bits='64' id='539b147e'/>
    <pointer-type-def type-id='cfeee601' size-in-bits='64' id='561a3205'/>
    <pointer-type-def type-id='ef5ee2f8' size-in-bits='64' id='a5308552'/>
    <pointer-type-def type-id='1ec529b6' size-in-bits='64' id='7b4ea088'/>
    <pointer-type-def type-id='1b2276ed' size-in-bits='64' id='696878e9'/>
    <pointer-type-def type-id='200befd4' size-in-bits='64' id='1477833e'/>
    <pointer-type-def type-id='4fdf7914' size-in-bits='64' id='75edacfe'/>
    <pointer-type-def type-id='13076ed6' size-in-bits='64' id='4ee09458'/>
    <pointer-type-def type-id='1de74d72' size-in-bits='64' id='826ca32c'/>
    <pointer-type-def type-id='f8595ee7' size-in-bits='64' id='8e3a93d3'/>
    <pointer-type-def type-id='ce724bcc' size-in-bits='64' id='db9b671e'/>
    <pointer-type-def type-id='210764c0' size-in-bits='64' id='2c98a7c2'/>
    <pointer-type-def type-id='5f3f08e4' size-in-bits='64' id='17e3883e'/>
    <pointer-type-def type-id='92d20fcc' size-in-bits='64' id='22dc1a66'/>
    <pointer-type-def type-id='9e59798a' size-in-bits='64' id='0aa1a3c4'/>
    <pointer-type-def type-id='43441683' size-in-bits='64' id='e28624cf'/>
    <pointer-type-def type-id='c8db3d4d' size-in-bits='64' id='997bc859'/>
    <pointer-type-def type-id='f0951bff' size-in-bits='64' id='81fb6bc3'/>
    <pointer-type-def type-id='e48772dc' size-in-bits='64' id='2773d80e'/>
    <pointer-type-def type-id='7b02137e' size-in-bits='64' id='3a75f2b8'/>
    <pointer-type-def type-id='e8978616' size-in-bits='64' id='eb8297a8'/>
    <pointer-type-def type-id='821de8a0' size-in-bits='64' id='795fc472'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='fda39aa9' size-in-bits='64' id='8102f025'/>
    <pointer-type-def type-id='4e0a423a' size-in-bits='64' id='0def5fd4'/>
    <pointer-type-def type-id='638e05fa' size-in-bits='64' id='4763fb24'/>
    <pointer-type-def type-id='dcb115ef' size-in-bits='64' id='c1550e0b'/>
    <pointer-type-def type-id='2bfe2fbf' size-in-bits='64' id='326ae16b'/>
    <pointer-type-def type-id='885ac154' size-in-bits='64' id='ffbaf56e'/>
    <pointer-type-def type-id='994675be' size-in-bits='64' id='d284aca0'/>
    <pointer-type-def type-id='3c79ebad' size-in-bits='64' id='19b47059'/>
    <pointer-type-def type-id='d743ff28' size-in-bits='64' id='363398fa'/>
    <pointer-type-def type-id='abc8d9c6' size-in-bits='64' id='166038a0'/>
    <pointer-type-def type-id='f59bdf4b' size-in-bits='64' id='e27fa59f'/>
    <pointer-type-def type-id='54da859d' size-in-bits='64' id='8f1722d1'/>
    <pointer-type-def type-id='c146f017' size-in-bits='64' id='119786bb'/>
    <pointer-type-def type-id='fa1b9052' size-in-bits='64' id='77902c0c'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='73bfaa2a' size-in-bits='64' id='3faf687c'/>
    <pointer-type-def type-id='13320f3a' size-in-bits='64' id='d62df004'/>
    <class-decl name='dsh_view_watch' is-struct='yes' visibility='default' is-declaration-only='yes' id='5c1a6440'/>
    <class-decl name='sockaddr' is-struct='yes' visibility='default' is-declaration-only='yes' id='5221b18a'/>
    <type-decl name='void' id='48b5725f'/>
    <var-decl name='abi_dsh_delivery' type-id='e78b28cd' mangled-name='abi_dsh_delivery' visibility='default' elf-symbol-id='abi_dsh_delivery'/>
    <var-decl name='abi_dsh_agent_v1' type-id='669ff7e8' mangled-name='abi_dsh_agent_v1' visibility='default' elf-symbol-id='abi_dsh_agent_v1'/>
    <var-decl name='abi_dsh_turn' type-id='e5dbbb50' mangled-name='abi_dsh_turn' visibility='default' elf-symbol-id='abi_dsh_turn'/>
    <var-decl name='abi_dsh_agent_hooks_v1' type-id='339f6b73' mangled-name='abi_dsh_agent_hooks_v1' visibility='default' elf-symbol-id='abi_dsh_agent_hooks_v1'/>
    <var-decl name='abi_dsh_permissions_v1' type-id='ef6b0ded' mangled-name='abi_dsh_permissions_v1' visibility='default' elf-symbol-id='abi_dsh_permissions_v1'/>
    <var-decl name='abi_dsh_approvals_v1' type-id='17e69509' mangled-name='abi_dsh_approvals_v1' visibility='default' elf-symbol-id='abi_dsh_approvals_v1'/>
    <var-decl name='abi_dsh_asks_v1' type-id='46aef85d' mangled-name='abi_dsh_asks_v1' visibility='default' elf-symbol-id='abi_dsh_asks_v1'/>
    <var-decl name='abi_dsh_attendant_v1' type-id='b87dc754' mangled-name='abi_dsh_attendant_v1' visibility='default' elf-symbol-id='abi_dsh_attendant_v1'/>
    <var-decl name='abi_dsh_audit_v1' type-id='50e67936' mangled-name='abi_dsh_audit_v1' visibility='default' elf-symbol-id='abi_dsh_audit_v1'/>
    <var-decl name='abi_dsh_str' type-id='dde6ea2e' mangled-name='abi_dsh_str' visibility='default' elf-symbol-id='abi_dsh_str'/>
    <var-decl name='abi_dsh_buf' type-id='3b6ae2b8' mangled-name='abi_dsh_buf' visibility='default' elf-symbol-id='abi_dsh_buf'/>
    <var-decl name='abi_dsh_error' type-id='fd0c5e01' mangled-name='abi_dsh_error' visibility='default' elf-symbol-id='abi_dsh_error'/>
    <var-decl name='abi_dsh_cancel' type-id='fd9d7d03' mangled-name='abi_dsh_cancel' visibility='default' elf-symbol-id='abi_dsh_cancel'/>
    <var-decl name='abi_dsh_command_fallback_v1' type-id='187f08a3' mangled-name='abi_dsh_command_fallback_v1' visibility='default' elf-symbol-id='abi_dsh_command_fallback_v1'/>
    <var-decl name='abi_dsh_invocation' type-id='e69d317b' mangled-name='abi_dsh_invocation' visibility='default' elf-symbol-id='abi_dsh_invocation'/>
    <var-decl name='abi_dsh_command_v1' type-id='bb591e04' mangled-name='abi_dsh_command_v1' visibility='default' elf-symbol-id='abi_dsh_command_v1'/>
    <var-decl name='abi_dsh_commands_v1' type-id='114595bd' mangled-name='abi_dsh_commands_v1' visibility='default' elf-symbol-id='abi_dsh_commands_v1'/>
    <var-decl name='abi_dsh_credentials_v1' type-id='8b6766cf' mangled-name='abi_dsh_credentials_v1' visibility='default' elf-symbol-id='abi_dsh_credentials_v1'/>
    <var-decl name='abi_dsh_text_source' type-id='d72136a4' mangled-name='abi_dsh_text_source' visibility='default' elf-symbol-id='abi_dsh_text_source'/>
    <var-decl name='abi_dsh_text_filter_v1' type-id='91b4503b' mangled-name='abi_dsh_text_filter_v1' visibility='default' elf-symbol-id='abi_dsh_text_filter_v1'/>
    <var-decl name='abi_dsh_git_call' type-id='873a0be2' mangled-name='abi_dsh_git_call' visibility='default' elf-symbol-id='abi_dsh_git_call'/>
    <var-decl name='abi_dsh_git_process' type-id='f56bcfe1' mangled-name='abi_dsh_git_process' visibility='default' elf-symbol-id='abi_dsh_git_process'/>
    <var-decl name='abi_dsh_git_leaf' type-id='09138d4a' mangled-name='abi_dsh_git_leaf' visibility='default' elf-symbol-id='abi_dsh_git_leaf'/>
    <var-decl name='abi_dsh_git_change' type-id='93e1a032' mangled-name='abi_dsh_git_change' visibility='default' elf-symbol-id='abi_dsh_git_change'/>
    <var-decl name='abi_dsh_git_changes' type-id='4dceb1a5' mangled-name='abi_dsh_git_changes' visibility='default' elf-symbol-id='abi_dsh_git_changes'/>
    <var-decl name='abi_dsh_git_store' type-id='b6fdeca5' mangled-name='abi_dsh_git_store' visibility='default' elf-symbol-id='abi_dsh_git_store'/>
    <var-decl name='abi_dsh_git_survey' type-id='e94b0590' mangled-name='abi_dsh_git_survey' visibility='default' elf-symbol-id='abi_dsh_git_survey'/>
    <var-decl name='abi_dsh_git_layers' type-id='701741bc' mangled-name='abi_dsh_git_layers' visibility='default' elf-symbol-id='abi_dsh_git_layers'/>
    <var-decl name='abi_dsh_git_snapshot' type-id='5795ef56' mangled-name='abi_dsh_git_snapshot' visibility='default' elf-symbol-id='abi_dsh_git_snapshot'/>
    <var-decl name='abi_dsh_git_side' type-id='8fbd8b67' mangled-name='abi_dsh_git_side' visibility='default' elf-symbol-id='abi_dsh_git_side'/>
    <var-decl name='abi_dsh_git_move' type-id='681145b9' mangled-name='abi_dsh_git_move' visibility='default' elf-symbol-id='abi_dsh_git_move'/>
    <var-decl name='abi_dsh_git_moves' type-id='4d0819cc' mangled-name='abi_dsh_git_moves' visibility='default' elf-symbol-id='abi_dsh_git_moves'/>
    <var-decl name='abi_dsh_git_swap' type-id='d88366b7' mangled-name='abi_dsh_git_swap' visibility='default' elf-symbol-id='abi_dsh_git_swap'/>
    <var-decl name='abi_dsh_git_checkout' type-id='93774db6' mangled-name='abi_dsh_git_checkout' visibility='default' elf-symbol-id='abi_dsh_git_checkout'/>
    <var-decl name='abi_dsh_git_controls' type-id='1020dbd4' mangled-name='abi_dsh_git_controls' visibility='default' elf-symbol-id='abi_dsh_git_controls'/>
    <var-decl name='abi_dsh_git_v1' type-id='2211fa15' mangled-name='abi_dsh_git_v1' visibility='default' elf-symbol-id='abi_dsh_git_v1'/>
    <var-decl name='abi_dsh_host_v1' type-id='2bcce069' mangled-name='abi_dsh_host_v1' visibility='default' elf-symbol-id='abi_dsh_host_v1'/>
    <var-decl name='abi_dsh_launch_v1' type-id='03f01628' mangled-name='abi_dsh_launch_v1' visibility='default' elf-symbol-id='abi_dsh_launch_v1'/>
    <var-decl name='abi_dsh_main_v1' type-id='a034de56' mangled-name='abi_dsh_main_v1' visibility='default' elf-symbol-id='abi_dsh_main_v1'/>
    <var-decl name='abi_dsh_http_response' type-id='d8fa7b61' mangled-name='abi_dsh_http_response' visibility='default' elf-symbol-id='abi_dsh_http_response'/>
    <var-decl name='abi_dsh_http_request' type-id='d208056b' mangled-name='abi_dsh_http_request' visibility='default' elf-symbol-id='abi_dsh_http_request'/>
    <var-decl name='abi_dsh_http_v1' type-id='4f479dc3' mangled-name='abi_dsh_http_v1' visibility='default' elf-symbol-id='abi_dsh_http_v1'/>
    <var-decl name='abi_dsh_http_guarded_v1' type-id='ae5d9298' mangled-name='abi_dsh_http_guarded_v1' visibility='default' elf-symbol-id='abi_dsh_http_guarded_v1'/>
    <var-decl name='abi_dsh_http_route_v1' type-id='b702c201' mangled-name='abi_dsh_http_route_v1' visibility='default' elf-symbol-id='abi_dsh_http_route_v1'/>
    <var-decl name='abi_dsh_http_site_v1' type-id='2ce0172b' mangled-name='abi_dsh_http_site_v1' visibility='default' elf-symbol-id='abi_dsh_http_site_v1'/>
    <var-decl name='abi_dsh_image_limits' type-id='d3b16943' mangled-name='abi_dsh_image_limits' visibility='default' elf-symbol-id='abi_dsh_image_limits'/>
    <var-decl name='abi_dsh_images_v1' type-id='3d962dd5' mangled-name='abi_dsh_images_v1' visibility='default' elf-symbol-id='abi_dsh_images_v1'/>
    <var-decl name='abi_dsh_knowledge_query' type-id='a46c7996' mangled-name='abi_dsh_knowledge_query' visibility='default' elf-symbol-id='abi_dsh_knowledge_query'/>
    <var-decl name='abi_dsh_knowledge_source_v1' type-id='e1d9eb47' mangled-name='abi_dsh_knowledge_source_v1' visibility='default' elf-symbol-id='abi_dsh_knowledge_source_v1'/>
    <var-decl name='abi_dsh_live_v1' type-id='b7145ba9' mangled-name='abi_dsh_live_v1' visibility='default' elf-symbol-id='abi_dsh_live_v1'/>
    <var-decl name='abi_dsh_live_listener_v1' type-id='ec5d9dd6' mangled-name='abi_dsh_live_listener_v1' visibility='default' elf-symbol-id='abi_dsh_live_listener_v1'/>
    <var-decl name='abi_dsh_llm_blocks_v1' type-id='dd28ae0d' mangled-name='abi_dsh_llm_blocks_v1' visibility='default' elf-symbol-id='abi_dsh_llm_blocks_v1'/>
    <var-decl name='abi_dsh_model' type-id='1c38a5b0' mangled-name='abi_dsh_model' visibility='default' elf-symbol-id='abi_dsh_model'/>
    <var-decl name='abi_dsh_llm_request' type-id='a9e09528' mangled-name='abi_dsh_llm_request' visibility='default' elf-symbol-id='abi_dsh_llm_request'/>
    <var-decl name='abi_dsh_llm_v1' type-id='cf2ce7c6' mangled-name='abi_dsh_llm_v1' visibility='default' elf-symbol-id='abi_dsh_llm_v1'/>
    <var-decl name='abi_dsh_llm_stream' type-id='cf78e7bd' mangled-name='abi_dsh_llm_stream' visibility='default' elf-symbol-id='abi_dsh_llm_stream'/>
    <var-decl name='abi_dsh_llm_provider_v1' type-id='dfc67c2a' mangled-name='abi_dsh_llm_provider_v1' visibility='default' elf-symbol-id='abi_dsh_llm_provider_v1'/>
    <var-decl name='abi_dsh_lull_v1' type-id='07b23dfc' mangled-name='abi_dsh_lull_v1' visibility='default' elf-symbol-id='abi_dsh_lull_v1'/>
    <var-decl name='abi_dsh_machine_watcher' type-id='eadac00d' mangled-name='abi_dsh_machine_watcher' visibility='default' elf-symbol-id='abi_dsh_machine_watcher'/>
    <var-decl name='abi_dsh_machine_v1' type-id='e8f1f970' mangled-name='abi_dsh_machine_v1' visibility='default' elf-symbol-id='abi_dsh_machine_v1'/>
    <var-decl name='abi_dsh_masking_v1' type-id='e9e523f1' mangled-name='abi_dsh_masking_v1' visibility='default' elf-symbol-id='abi_dsh_masking_v1'/>
    <var-decl name='abi_dsh_secret_source_v1' type-id='da367a31' mangled-name='abi_dsh_secret_source_v1' visibility='default' elf-symbol-id='abi_dsh_secret_source_v1'/>
    <var-decl name='abi_dsh_secret_reader_v1' type-id='243f57e3' mangled-name='abi_dsh_secret_reader_v1' visibility='default' elf-symbol-id='abi_dsh_secret_reader_v1'/>
    <var-decl name='abi_dsh_mcp_servers_v1' type-id='00890cfa' mangled-name='abi_dsh_mcp_servers_v1' visibility='default' elf-symbol-id='abi_dsh_mcp_servers_v1'/>
    <var-decl name='abi_dsh_moments_v1' type-id='0cc9bbfc' mangled-name='abi_dsh_moments_v1' visibility='default' elf-symbol-id='abi_dsh_moments_v1'/>
    <var-decl name='abi_dsh_op' type-id='87e23de0' mangled-name='abi_dsh_op' visibility='default' elf-symbol-id='abi_dsh_op'/>
    <var-decl name='abi_dsh_names' type-id='ca25fe1f' mangled-name='abi_dsh_names' visibility='default' elf-symbol-id='abi_dsh_names'/>
    <var-decl name='abi_dsh_hook' type-id='a23c8ea0' mangled-name='abi_dsh_hook' visibility='default' elf-symbol-id='abi_dsh_hook'/>
    <var-decl name='abi_dsh_hooks' type-id='10f39dc3' mangled-name='abi_dsh_hooks' visibility='default' elf-symbol-id='abi_dsh_hooks'/>
    <var-decl name='abi_dsh_ctx' type-id='196f90bc' mangled-name='abi_dsh_ctx' visibility='default' elf-symbol-id='abi_dsh_ctx'/>
    <var-decl name='abi_dsh_notice_v1' type-id='d4d385ef' mangled-name='abi_dsh_notice_v1' visibility='default' elf-symbol-id='abi_dsh_notice_v1'/>
    <var-decl name='abi_dsh_plugin' type-id='8aa69e50' mangled-name='abi_dsh_plugin' visibility='default' elf-symbol-id='abi_dsh_plugin'/>
    <var-decl name='abi_dsh_prices_v1' type-id='62b35d25' mangled-name='abi_dsh_prices_v1' visibility='default' elf-symbol-id='abi_dsh_prices_v1'/>
    <var-decl name='abi_dsh_process_spec' type-id='ddea3d06' mangled-name='abi_dsh_process_spec' visibility='default' elf-symbol-id='abi_dsh_process_spec'/>
    <var-decl name='abi_dsh_exit' type-id='36bfdf5d' mangled-name='abi_dsh_exit' visibility='default' elf-symbol-id='abi_dsh_exit'/>
    <var-decl name='abi_dsh_child' type-id='9c0732b5' mangled-name='abi_dsh_child' visibility='default' elf-symbol-id='abi_dsh_child'/>
    <var-decl name='abi_dsh_process_output' type-id='9c832608' mangled-name='abi_dsh_process_output' visibility='default' elf-symbol-id='abi_dsh_process_output'/>
    <var-decl name='abi_dsh_process_v1' type-id='ef785fec' mangled-name='abi_dsh_process_v1' visibility='default' elf-symbol-id='abi_dsh_process_v1'/>
    <var-decl name='abi_dsh_prompt_part_v1' type-id='ea8d4527' mangled-name='abi_dsh_prompt_part_v1' visibility='default' elf-symbol-id='abi_dsh_prompt_part_v1'/>
    <var-decl name='abi_dsh_prompt_v1' type-id='423ec705' mangled-name='abi_dsh_prompt_v1' visibility='default' elf-symbol-id='abi_dsh_prompt_v1'/>
    <var-decl name='abi_dsh_find' type-id='9e677330' mangled-name='abi_dsh_find' visibility='default' elf-symbol-id='abi_dsh_find'/>
    <var-decl name='abi_dsh_reach_v1' type-id='a6a0cfa6' mangled-name='abi_dsh_reach_v1' visibility='default' elf-symbol-id='abi_dsh_reach_v1'/>
    <var-decl name='abi_dsh_grant_source_v1' type-id='a45ee665' mangled-name='abi_dsh_grant_source_v1' visibility='default' elf-symbol-id='abi_dsh_grant_source_v1'/>
    <var-decl name='abi_dsh_grants_v1' type-id='a5cde72c' mangled-name='abi_dsh_grants_v1' visibility='default' elf-symbol-id='abi_dsh_grants_v1'/>
    <var-decl name='abi_dsh_sandbox_v1' type-id='ffaa5df2' mangled-name='abi_dsh_sandbox_v1' visibility='default' elf-symbol-id='abi_dsh_sandbox_v1'/>
    <var-decl name='abi_dsh_event' type-id='85cca44f' mangled-name='abi_dsh_event' visibility='default' elf-symbol-id='abi_dsh_event'/>
    <var-decl name='abi_dsh_history_cursor' type-id='9a7f70b8' mangled-name='abi_dsh_history_cursor' visibility='default' elf-symbol-id='abi_dsh_history_cursor'/>
    <var-decl name='abi_dsh_session' type-id='daefb4c7' mangled-name='abi_dsh_session' visibility='default' elf-symbol-id='abi_dsh_session'/>
    <var-decl name='abi_dsh_sessions_v1' type-id='17e64ada' mangled-name='abi_dsh_sessions_v1' visibility='default' elf-symbol-id='abi_dsh_sessions_v1'/>
    <var-decl name='abi_dsh_session_listener_v1' type-id='e94ec9ae' mangled-name='abi_dsh_session_listener_v1' visibility='default' elf-symbol-id='abi_dsh_session_listener_v1'/>
    <var-decl name='abi_dsh_setups_v1' type-id='e549eb79' mangled-name='abi_dsh_setups_v1' visibility='default' elf-symbol-id='abi_dsh_setups_v1'/>
    <var-decl name='abi_dsh_access' type-id='c1508233' mangled-name='abi_dsh_access' visibility='default' elf-symbol-id='abi_dsh_access'/>
    <var-decl name='abi_dsh_spaces_v1' type-id='b02091b4' mangled-name='abi_dsh_spaces_v1' visibility='default' elf-symbol-id='abi_dsh_spaces_v1'/>
    <var-decl name='abi_dsh_subagents_v1' type-id='62226279' mangled-name='abi_dsh_subagents_v1' visibility='default' elf-symbol-id='abi_dsh_subagents_v1'/>
    <var-decl name='abi_dsh_risk' type-id='3cdee6a0' mangled-name='abi_dsh_risk' visibility='default' elf-symbol-id='abi_dsh_risk'/>
    <var-decl name='abi_dsh_verdict' type-id='ec871a94' mangled-name='abi_dsh_verdict' visibility='default' elf-symbol-id='abi_dsh_verdict'/>
    <var-decl name='abi_dsh_tool' type-id='814af3f7' mangled-name='abi_dsh_tool' visibility='default' elf-symbol-id='abi_dsh_tool'/>
    <var-decl name='abi_dsh_call' type-id='a3b34199' mangled-name='abi_dsh_call' visibility='default' elf-symbol-id='abi_dsh_call'/>
    <var-decl name='abi_dsh_tool_hooks' type-id='61db3c42' mangled-name='abi_dsh_tool_hooks' visibility='default' elf-symbol-id='abi_dsh_tool_hooks'/>
    <var-decl name='abi_dsh_tool_source_v1' type-id='d289cd1b' mangled-name='abi_dsh_tool_source_v1' visibility='default' elf-symbol-id='abi_dsh_tool_source_v1'/>
    <var-decl name='abi_dsh_tool_request' type-id='b71eb8c9' mangled-name='abi_dsh_tool_request' visibility='default' elf-symbol-id='abi_dsh_tool_request'/>
    <var-decl name='abi_dsh_tool_batch' type-id='050aadfe' mangled-name='abi_dsh_tool_batch' visibility='default' elf-symbol-id='abi_dsh_tool_batch'/>
    <var-decl name='abi_dsh_tools_v1' type-id='4747840a' mangled-name='abi_dsh_tools_v1' visibility='default' elf-symbol-id='abi_dsh_tools_v1'/>
    <var-decl name='abi_dsh_transcript_v1' type-id='b99d70b5' mangled-name='abi_dsh_transcript_v1' visibility='default' elf-symbol-id='abi_dsh_transcript_v1'/>
    <var-decl name='abi_dsh_view_limits' type-id='c67f0f7d' mangled-name='abi_dsh_view_limits' visibility='default' elf-symbol-id='abi_dsh_view_limits'/>
    <var-decl name='abi_dsh_view_v1' type-id='6c1104a6' mangled-name='abi_dsh_view_v1' visibility='default' elf-symbol-id='abi_dsh_view_v1'/>
    <var-decl name='abi_dsh_tool_face_v1' type-id='7f5287e7' mangled-name='abi_dsh_tool_face_v1' visibility='default' elf-symbol-id='abi_dsh_tool_face_v1'/>
    <var-decl name='abi_dsh_panel_v1' type-id='d063f223' mangled-name='abi_dsh_panel_v1' visibility='default' elf-symbol-id='abi_dsh_panel_v1'/>
    <var-decl name='abi_dsh_override_v1' type-id='7d2d01bb' mangled-name='abi_dsh_override_v1' visibility='default' elf-symbol-id='abi_dsh_override_v1'/>
    <function-type size-in-bits='64' id='cddfb5c4'>
      <parameter type-id='eff2b0b3'/>
      <parameter type-id='daefb4c7'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='6bf54ba8'>
      <parameter type-id='0b7e9f7c'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='f1db4915'>
      <parameter type-id='2af933b8'/>
      <parameter type-id='a3b34199'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='bfedf892'>
      <parameter type-id='9c1f6c01'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='2f3341b8'>
      <parameter type-id='bae1f06f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='a181e405'>
      <parameter type-id='7180c078'/>
      <parameter type-id='2ae64aba'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='5f329fb1'>
      <parameter type-id='a3b34199'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='6556c65a'>
      <parameter type-id='fd9d7d03'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='7500fed1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd9d7d03'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='c009fb1b'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='52d3be2c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='6985f2cc'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='18665d4b'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='a3217a2f'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='18665d4b'/>
      <parameter type-id='0e0ba3e0'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='75148e34'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a3b34199'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='b4050338'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='daefb4c7'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='cbdcdb47'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='3a24d944'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='b0b47fae'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='031869eb'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='ecea24d9'>
      <parameter type-id='ee1e779c'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='844a2ba7'>
      <parameter type-id='022ad540'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='25bb4124'/>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='4bbb5a15'>
      <parameter type-id='7f06105e'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='5c13563a'>
      <parameter type-id='6143b285'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='ba0a6b70'>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='031869eb'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='db2ed95e'>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='a97dde3b'>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='25ab204c'>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='0c85cb1c'>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='e0df61f4'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='834c5319'>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='e0df61f4'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='4a5706af'>
      <parameter type-id='87e23de0'/>
      <parameter type-id='031869eb'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='7571898f'>
      <parameter type-id='daefb4c7'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='8bcd3633'>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='9da381c4'/>
      <return type-id='fd9d7d03'/>
    </function-type>
    <function-type size-in-bits='64' id='9fdf42e1'>
      <parameter type-id='abbe1a4f'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='62062320'/>
      <parameter type-id='8b07ba45'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='9c0732b5'/>
    </function-type>
    <function-type size-in-bits='64' id='a955657e'>
      <parameter type-id='c37b5cef'/>
      <parameter type-id='8b07ba45'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='9c0732b5'/>
    </function-type>
    <function-type size-in-bits='64' id='82989c25'>
      <parameter type-id='6143b285'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8b07ba45'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='9c0732b5'/>
    </function-type>
    <function-type size-in-bits='64' id='60c3eca6'>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='4dceb1a5'/>
    </function-type>
    <function-type size-in-bits='64' id='94293ada'>
      <parameter type-id='b9818d52'/>
      <parameter type-id='87e23de0'/>
      <parameter type-id='80f4b756'/>
      <return type-id='93774db6'/>
    </function-type>
    <function-type size-in-bits='64' id='d0b8951c'>
      <parameter type-id='93774db6'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='93774db6'/>
    </function-type>
    <function-type size-in-bits='64' id='2bb89144'>
      <parameter type-id='b9818d52'/>
      <parameter type-id='87e23de0'/>
      <parameter type-id='80f4b756'/>
      <return type-id='1020dbd4'/>
    </function-type>
    <function-type size-in-bits='64' id='f3ddf8e7'>
      <parameter type-id='93774db6'/>
      <parameter type-id='a6ca4cdd'/>
      <return type-id='f56bcfe1'/>
    </function-type>
    <function-type size-in-bits='64' id='21bcd672'>
      <parameter type-id='93774db6'/>
      <parameter type-id='b6fdeca5'/>
      <return type-id='5795ef56'/>
    </function-type>
    <function-type size-in-bits='64' id='30a3f4f3'>
      <parameter type-id='93774db6'/>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c894953d'/>
      <return type-id='5795ef56'/>
    </function-type>
    <function-type size-in-bits='64' id='f8b73469'>
      <parameter type-id='93774db6'/>
      <return type-id='b6fdeca5'/>
    </function-type>
    <function-type size-in-bits='64' id='d5c3eb78'>
      <parameter type-id='93774db6'/>
      <parameter type-id='c894953d'/>
      <return type-id='e94b0590'/>
    </function-type>
    <function-type size-in-bits='64' id='9c1135b0'>
      <parameter type-id='93774db6'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <return type-id='d88366b7'/>
    </function-type>
    <function-type size-in-bits='64' id='c15e8a23'>
      <parameter type-id='196f90bc'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='10f39dc3'/>
    </function-type>
    <function-type size-in-bits='64' id='6c99cd90'>
      <parameter type-id='93774db6'/>
      <parameter type-id='80f4b756'/>
      <return type-id='ca25fe1f'/>
    </function-type>
    <function-type size-in-bits='64' id='703a8a7b'>
      <parameter type-id='bae1f06f'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='daefb4c7'/>
    </function-type>
    <function-type size-in-bits='64' id='f5484ee1'>
      <parameter type-id='bae1f06f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='daefb4c7'/>
    </function-type>
    <function-type size-in-bits='64' id='6e30ea76'>
      <parameter type-id='bae1f06f'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='daefb4c7'/>
    </function-type>
    <function-type size-in-bits='64' id='f34e5918'>
      <parameter type-id='c27befe6'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='daefb4c7'/>
    </function-type>
    <function-type size-in-bits='64' id='8a4cba24'>
      <parameter type-id='daefb4c7'/>
      <return type-id='daefb4c7'/>
    </function-type>
    <function-type size-in-bits='64' id='e018706a'>
      <parameter type-id='0d209b03'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='f9821e5a'/>
      <parameter type-id='04ea3ba8'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='1d5bf566'/>
    </function-type>
    <function-type size-in-bits='64' id='05ef9074'>
      <parameter type-id='0d209b03'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='04ea3ba8'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='1d5bf566'/>
    </function-type>
    <function-type size-in-bits='64' id='4736d1f1'>
      <parameter type-id='eff2b0b3'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='56cd351c'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='8d67b932'>
      <parameter type-id='eff2b0b3'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d543ce54'>
      <parameter type-id='eff2b0b3'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='1be6de60'>
      <parameter type-id='eff2b0b3'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='65b37526'>
      <parameter type-id='8becaa1a'/>
      <parameter type-id='a3b34199'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b24e06e2'>
      <parameter type-id='7cd79924'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='a60e85e1'>
      <parameter type-id='7cd79924'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='c345f560'>
      <parameter type-id='c92da2e5'/>
      <parameter type-id='196f90bc'/>
      <parameter type-id='47f5b38f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='df0b67ff'>
      <parameter type-id='0d909f04'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='e69d317b'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='7ee23c14'>
      <parameter type-id='ee1e779c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b0648ab6'>
      <parameter type-id='ee1e779c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='bc3ec9ad'>
      <parameter type-id='ee1e779c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='90e9f45c'>
      <parameter type-id='cf922d28'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='0d4f3949'>
      <parameter type-id='cf922d28'/>
      <parameter type-id='18d4e8da'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3f90f6de'>
      <parameter type-id='22775fad'/>
      <parameter type-id='a3b34199'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='9d114071'>
      <parameter type-id='027bac50'/>
      <parameter type-id='13956559'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='18dfafb0'>
      <parameter type-id='e61bbefd'/>
      <parameter type-id='759c761c'/>
      <parameter type-id='7904ca8f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='d8fa7b61'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='76ec6aa5'>
      <parameter type-id='d604b5aa'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='987ffa03'>
      <parameter type-id='d604b5aa'/>
      <parameter type-id='759c761c'/>
      <parameter type-id='d8fa7b61'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='42248419'>
      <parameter type-id='022ad540'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='598ca024'>
      <parameter type-id='9321e865'/>
      <parameter type-id='fa5980cd'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='5b5a35cd'>
      <parameter type-id='9321e865'/>
      <parameter type-id='a9387ad9'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='119272f9'>
      <parameter type-id='9321e865'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1c38a5b0'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b979dc3b'>
      <parameter type-id='5b4a9487'/>
      <parameter type-id='13956559'/>
      <parameter type-id='fd9d7d03'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='23bf5811'>
      <parameter type-id='13a13425'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='ea409f80'>
      <parameter type-id='c37b5cef'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='20b7a4b7'>
      <parameter type-id='c37b5cef'/>
      <parameter type-id='8b07ba45'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='9c832608'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='37587c7f'>
      <parameter type-id='1a0e6ffc'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='1d89a2bc'>
      <parameter type-id='1a0e6ffc'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='a1c07fda'>
      <parameter type-id='9c1f6c01'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='f0a16f63'>
      <parameter type-id='9c1f6c01'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='60323f9a'>
      <parameter type-id='9c1f6c01'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='1577d170'>
      <parameter type-id='bae1f06f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3931ed89'>
      <parameter type-id='edb977ad'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='89c91586'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='aaa10f0a'>
      <parameter type-id='edb977ad'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='89c91586'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='c0f36d10'>
      <parameter type-id='edb977ad'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='89c91586'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='dac5530f'>
      <parameter type-id='edb977ad'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='7bd95869'>
      <parameter type-id='c27befe6'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='f0de24ee'>
      <parameter type-id='54da8309'/>
      <parameter type-id='297397a5'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='f19dcba5'>
      <parameter type-id='54da8309'/>
      <parameter type-id='297397a5'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='00df36df'>
      <parameter type-id='54da8309'/>
      <parameter type-id='196f90bc'/>
      <parameter type-id='3a24d944'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d3325f8e'>
      <parameter type-id='54da8309'/>
      <parameter type-id='196f90bc'/>
      <parameter type-id='e66914ad'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='5f8cb55b'>
      <parameter type-id='7180c078'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='cb911b12'>
      <parameter type-id='7180c078'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d3436f05'>
      <parameter type-id='0d209b03'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='f9821e5a'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='9d6a9ba9'>
      <parameter type-id='0d209b03'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='35dc1968'>
      <parameter type-id='a3b34199'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d285f3ed'>
      <parameter type-id='fd9d7d03'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='02dd493a'>
      <parameter type-id='9c0732b5'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='88fbd849'>
      <parameter type-id='9c0732b5'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='ecedc834'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='36bfdf5d'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='873b3a80'>
      <parameter type-id='9c0732b5'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d19c85dc'>
      <parameter type-id='196f90bc'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='d2747386'>
      <parameter type-id='196f90bc'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='bf630c0c'>
      <parameter type-id='196f90bc'/>
      <parameter type-id='d5e4a5b1'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='7ae97808'>
      <parameter type-id='196f90bc'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='fa78c13e'>
      <parameter type-id='93774db6'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='f548e21b'>
      <parameter type-id='93774db6'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='f98bb67e'>
      <parameter type-id='93774db6'/>
      <parameter type-id='7d3cd834'/>
      <parameter type-id='7d3cd834'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3a18532c'>
      <parameter type-id='93774db6'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='665c4fac'>
      <parameter type-id='93774db6'/>
      <parameter type-id='5795ef56'/>
      <parameter type-id='e0df61f4'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='a8c140e5'>
      <parameter type-id='93774db6'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='09138d4a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='ba278171'>
      <parameter type-id='f56bcfe1'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='320ac24a'>
      <parameter type-id='5795ef56'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='f8e188ff'>
      <parameter type-id='5795ef56'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='5b9b7018'>
      <parameter type-id='5795ef56'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='aa117242'>
      <parameter type-id='5795ef56'/>
      <parameter type-id='e0df61f4'/>
      <parameter type-id='e0df61f4'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='67af7dfd'>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='13956559'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='7931fb60'>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='09138d4a'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='05a9effa'>
      <parameter type-id='b6fdeca5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='97546f6c'>
      <parameter type-id='e94b0590'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='6bccb59a'>
      <parameter type-id='d88366b7'/>
      <parameter type-id='e0df61f4'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e233a52a'>
      <parameter type-id='d88366b7'/>
      <parameter type-id='5795ef56'/>
      <parameter type-id='e0df61f4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='cf922d28'/>
      <parameter type-id='80f4b756'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='318ff807'>
      <parameter type-id='cf78e7bd'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='5804db1f'>
      <parameter type-id='daefb4c7'/>
      <return type-id='9da381c4'/>
    </function-type>
    <function-type size-in-bits='64' id='79bbfb23'>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='dd283cad'>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='203294c9'>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e61d0ed3'>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='9da381c4'/>
    </function-type>
    <function-type size-in-bits='64' id='ce1dec57'>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='35a6145e'>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='9a7f70b8'/>
      <parameter type-id='c739b913'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b7ed48a3'>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='13956559'/>
      <parameter type-id='c739b913'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='a353e4bf'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='0f31ebb1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='548054e8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='95c93524'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='fd9d7d03'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e2ba26ec'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='2ae64aba'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='cc9adee8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='759c761c'/>
      <parameter type-id='d8fa7b61'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='1c5c4401'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='cdcc5098'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e94154e8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='72fa4d7b'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='c44454bb'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fa5980cd'/>
      <parameter type-id='cf78e7bd'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='9a95e2b2'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fe97dfda'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='57b98f4f'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a9387ad9'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='88d37d11'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='55a257c3'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='4b13daf5'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='18665d4b'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='3be53761'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='baac96cf'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e29303f1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a3b34199'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='e6623400'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a3b34199'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='738826a8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a3b34199'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='34667cdb'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a3b34199'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='99c9b145'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='b73bfe46'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='e69d317b'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='1d9ab772'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='1c38a5b0'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='131c5f9b'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='daefb4c7'/>
      <return type-id='9da381c4'/>
    </function-type>
    <function-type size-in-bits='64' id='9afd6587'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='dbc2e040'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='81972389'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='3b6ae2b8'/>
      <parameter type-id='fd0c5e01'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='821de8a0'>
      <parameter type-id='031869eb'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e8978616'>
      <parameter type-id='031869eb'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ebdf2b12'>
      <parameter type-id='7cd79924'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='2d46895e'>
      <parameter type-id='0d909f04'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='fb46cb7e'>
      <parameter type-id='cf922d28'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e202b9fa'>
      <parameter type-id='027bac50'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='a0c51b09'>
      <parameter type-id='0b7e9f7c'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='414c9c9a'>
      <parameter type-id='2af933b8'/>
      <parameter type-id='a3b34199'/>
      <parameter type-id='031869eb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='dba6565b'>
      <parameter type-id='fe6db454'/>
      <parameter type-id='cf78e7bd'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='8a7284e7'>
      <parameter type-id='fe97dfda'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c44aca0c'>
      <parameter type-id='13a13425'/>
      <parameter type-id='daefb4c7'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c91fc713'>
      <parameter type-id='c1dd2bd0'/>
      <parameter type-id='2ae64aba'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='752df207'>
      <parameter type-id='c37b5cef'/>
      <parameter type-id='8b07ba45'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='54cafa94'>
      <parameter type-id='9c1f6c01'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='6ca8bf28'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='8ac56473'>
      <parameter type-id='bae1f06f'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='2a17b6a0'>
      <parameter type-id='b97701c0'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='76073f8d'>
      <parameter type-id='54da8309'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='2eb54398'>
      <parameter type-id='54da8309'/>
      <parameter type-id='fd9d7d03'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='29d59586'>
      <parameter type-id='54da8309'/>
      <parameter type-id='196f90bc'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='3f83d7e3'>
      <parameter type-id='54da8309'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c40a0dfc'>
      <parameter type-id='7180c078'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='cfeee601'>
      <parameter type-id='0d209b03'/>
      <parameter type-id='1d5bf566'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='1ec529b6'>
      <parameter type-id='a3b34199'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ef5ee2f8'>
      <parameter type-id='a3b34199'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='1b2276ed'>
      <parameter type-id='a3b34199'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='200befd4'>
      <parameter type-id='a3b34199'/>
      <parameter type-id='617dc58d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='4fdf7914'>
      <parameter type-id='fd9d7d03'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='13076ed6'>
      <parameter type-id='9c0732b5'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='1de74d72'>
      <parameter type-id='196f90bc'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='f8595ee7'>
      <parameter type-id='196f90bc'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ce724bcc'>
      <parameter type-id='196f90bc'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='210764c0'>
      <parameter type-id='196f90bc'/>
      <parameter type-id='b7f9d8e6'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='5f3f08e4'>
      <parameter type-id='d88366b7'/>
      <parameter type-id='18d4e8da'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='f0981eec'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='92d20fcc'>
      <parameter type-id='10f39dc3'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='9e59798a'>
      <parameter type-id='cf78e7bd'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c8db3d4d'>
      <parameter type-id='cf78e7bd'/>
      <parameter type-id='031869eb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='43441683'>
      <parameter type-id='cf78e7bd'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='f0951bff'>
      <parameter type-id='cf78e7bd'/>
      <parameter type-id='9da381c4'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e48772dc'>
      <parameter type-id='daefb4c7'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='7b02137e'>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='daefb4c7'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c146f017'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='031869eb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='fa1b9052'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='031869eb'/>
      <parameter type-id='031869eb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='fda39aa9'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='4e0a423a'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a9387ad9'/>
      <parameter type-id='fd9d7d03'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='638e05fa'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='18665d4b'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='dcb115ef'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='18665d4b'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='2bfe2fbf'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='885ac154'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a3b34199'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='994675be'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='daefb4c7'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='3c79ebad'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='0e0ba3e0'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='abc8d9c6'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='031869eb'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d743ff28'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='f59bdf4b'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='2ae64aba'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='54da859d'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='daefb4c7'/>
      <parameter type-id='3b6ae2b8'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='d40d2557'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='3859f77f'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='73bfaa2a'>
      <parameter type-id='196f90bc'/>
      <parameter type-id='80f4b756'/>
      <return type-id='eaa32e2f'/>
    </function-type>
    <function-type size-in-bits='64' id='13320f3a'>
      <parameter type-id='87e23de0'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b7f9d8e6'/>
      <return type-id='eaa32e2f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
