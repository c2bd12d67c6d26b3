//! Well-known providers: where each one serves each dialect. Model names expire, so none is here.

use url::Url;

use crate::records::Dialect;

#[derive(Debug)]
pub struct KnownProvider {
    /// What `wave setup --provider` takes.
    pub name: &'static str,
    pub title: &'static str,
    /// The dialect in which it does best.
    pub dialect: Dialect,
    /// The variable in which its own documentation keeps the key. A local server has none.
    pub key_variable: Option<&'static str>,
    origin: &'static str,
    /// The base's path for Chat Completions, Messages and Responses.
    paths: [&'static str; 3],
}

const fn provider(
    (name, title): (&'static str, &'static str),
    origin: &'static str,
    paths: [&'static str; 3],
    key_variable: Option<&'static str>,
) -> KnownProvider {
    KnownProvider { name, title, dialect: Dialect::Chat, key_variable, origin, paths }
}

const V1: [&str; 3] = ["/v1"; 3];
const DASHSCOPE: [&str; 3] = ["/compatible-mode/v1", "/apps/anthropic", "/compatible-mode/v1"];
const MESSAGES_APART: [&str; 3] = ["/v1", "/anthropic", "/v1"];
const ZHIPU: [&str; 3] = ["/api/paas/v4", "/api/anthropic", "/api/v1"];

#[rustfmt::skip]
pub const PROVIDERS: [KnownProvider; 14] = [
    KnownProvider {
        dialect: Dialect::Responses,
        ..provider(("openai", "OpenAI"), "https://api.openai.com", V1, Some("OPENAI_API_KEY"))
    },
    KnownProvider {
        dialect: Dialect::Messages,
        ..provider(("anthropic", "Anthropic"), "https://api.anthropic.com", V1, Some("ANTHROPIC_API_KEY"))
    },
    provider(("gemini", "Google Gemini"), "https://generativelanguage.googleapis.com", ["/v1beta/openai"; 3], Some("GEMINI_API_KEY")),
    provider(("deepseek", "DeepSeek"), "https://api.deepseek.com", ["", "/anthropic", ""], Some("DEEPSEEK_API_KEY")),
    provider(("openrouter", "OpenRouter"), "https://openrouter.ai", ["/api/v1"; 3], Some("OPENROUTER_API_KEY")),
    provider(("dashscope", "Qwen on DashScope, China"), "https://dashscope.aliyuncs.com", DASHSCOPE, Some("DASHSCOPE_API_KEY")),
    provider(("dashscope-intl", "Qwen on DashScope, international"), "https://dashscope-intl.aliyuncs.com", DASHSCOPE, Some("DASHSCOPE_API_KEY")),
    provider(("moonshot", "Kimi on Moonshot"), "https://api.moonshot.ai", MESSAGES_APART, Some("MOONSHOT_API_KEY")),
    provider(("zai", "GLM on Z.ai"), "https://api.z.ai", ZHIPU, Some("ZAI_API_KEY")),
    provider(("zhipu", "GLM on Zhipu, China"), "https://open.bigmodel.cn", ZHIPU, Some("ZHIPUAI_API_KEY")),
    provider(("minimax", "MiniMax"), "https://api.minimax.io", MESSAGES_APART, Some("MINIMAX_API_KEY")),
    provider(("ollama", "Ollama on this computer"), "http://localhost:11434", V1, None),
    provider(("llama.cpp", "llama.cpp on this computer"), "http://localhost:8080", V1, None),
    provider(("vllm", "vLLM on this computer"), "http://localhost:8000", V1, None),
];

impl KnownProvider {
    pub fn named(name: &str) -> Option<&'static Self> {
        PROVIDERS.iter().find(|provider| provider.name.eq_ignore_ascii_case(name.trim()))
    }

    /// The provider that has `base` as one of its bases, with or without `/v1`.
    pub fn serving(base: &Url) -> Option<&'static Self> {
        let bare = |path: &str| path.trim_end_matches('/').trim_end_matches("/v1").to_owned();
        let (origin, path) = (base.origin().ascii_serialization(), bare(base.path()));
        PROVIDERS.iter().find(|provider| {
            provider.origin == origin && provider.paths.iter().any(|known| bare(known) == path)
        })
    }

    pub fn base(&self, dialect: Dialect) -> String {
        format!("{}{}", self.origin, self.path(dialect))
    }

    pub(super) fn path(&self, dialect: Dialect) -> &'static str {
        let [chat, messages, responses] = self.paths;
        match dialect {
            Dialect::Chat => chat,
            Dialect::Messages => messages,
            Dialect::Responses => responses,
        }
    }
}
